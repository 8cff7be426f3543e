"""The study file's `scenarios`: each is a part of a study, which is merged over the whole."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from sepsimart.python_assets.errors import InputError, did_you_mean
from sepsimart.python_assets.study.loading import without_nulls

MAIN = "main"
"""What the tables call the study itself."""
Content = dict[str, Any]

_VARIABLES = ("markers", "covariates", "comparators")
_OF_THE_RUN = (
    *("name", "scenarios", "model", "dbt", "scorers", "expectations", "labels", "display_units"),
    *("export", "notify", "schedule", "timezone", "releases", "resources"),
)
_OF_A_TABLE = ("path", "table", "sheet", "header_rows", "last_row", "encoding", "id", "patient")
_OF_THE_INPUT = (
    *(
        (*table, key)
        for table in (["stays"], ["measurements"], ["records", "stays"], ["records", "readings"])
        for key in _OF_A_TABLE
    ),
    *(("records", key) for key in ("format", "path", "infusions", "ventilation", "antibiotics", "cultures")),
)


def scenario_content(study: Content, name: str, part: Content) -> Content:
    """The study file that a scenario stands for, not yet validated."""
    if name.casefold() == MAIN:
        raise InputError(f"{MAIN!r} is what the results call the study itself. Use another name.")
    study, part = {key: value for key, value in study.items() if key != "scenarios"}, dict(part)
    for key in part.keys() & _VARIABLES:
        # With `records` the study may list its variables by name. In a scenario such a list keeps only those.
        study[key] = mapped = _by_name(study.get(key, {}))
        if not isinstance(part[key], dict | None):
            names = _by_name(part[key])
            if "records" not in study and (unknown := min(names.keys() - mapped.keys(), default=None)):
                raise InputError(f"{key}: the study has no {unknown!r}.{did_you_mean(unknown, mapped)}")
            part[key] = dict.fromkeys(mapped) | names
    merged = _merged(study, part, "")
    if problem := next(_fixed_keys(study, merged), None):
        raise InputError(problem)
    # Labels change no number, and may name a variable that the scenario has removed.
    return deepcopy({key: value for key, value in merged.items() if key not in ("labels", "display_units")})


def _by_name(variables: object) -> Content:
    if isinstance(variables, dict):
        return variables
    return {str(name): {} for name in (variables if isinstance(variables, list) else [variables])}


def _merged(whole: Content, part: Content, place: str) -> Content:
    """As in a JSON Merge Patch (RFC 7396): mappings merge by key, null removes a key, and all else replaces it."""
    merged = dict(whole)
    for key, value in part.items():
        if value is None:
            if key not in whole:
                raise InputError(f"{place}{key}: the study has no such key to remove.{did_you_mean(key, whole)}")
            del merged[key]
        elif isinstance(value, dict):
            merged[key] = _merged(inner if isinstance(inner := whole.get(key), dict) else {}, value, f"{place}{key}.")
        else:
            merged[key] = without_nulls(value)
    return merged


def _fixed_keys(study: Content, scenario: Content) -> Iterator[str]:
    for path in (*((key,) for key in _OF_THE_RUN), *_OF_THE_INPUT):
        is_unread = path[0] == "measurements" and "measurements" not in scenario
        if _at(study, path) != _at(scenario, path) and not is_unread:
            yield (
                f"{'.'.join(path)}: a scenario shares this with its study. To vary it, run a second study, and use "
                "`sepsimart compare`."
            )


def _at(content: object, path: tuple[str, ...]) -> object:
    for key in path:
        content = content.get(key) if isinstance(content, dict) else None
    return content
