"""Says which settings differ between studies, without the cell values that a study file can list."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic_core import to_jsonable_python

from sepsimart.python_assets.study.schema import Study

_NAMED = ("markers", "covariates", "comparators", "cohort")
# These list cells of the input, which can be ids or rare diagnoses.
_OF_CELLS = ("among", "keep", "levels", "values", "missing")
Path = tuple[str, ...]


def changed_settings(studies: Sequence[Mapping[str, Any]]) -> dict[str, list[str]]:
    """By each setting that differs, its value in every study. The studies are as `model_dump` gives them."""
    return {".".join(path): texts for path, texts in _changes(studies, ())}


def described_changes(study: Study, scenario: Study) -> str:
    """What a scenario changes, as in "markers without urea, ph; outcome.horizon_days: 28". Empty for nothing."""
    phrases: dict[str, list[str]] = {}
    for path, (_, own) in _changes([_own_settings(study), _own_settings(scenario)], ()):
        if _is_named(path):
            phrases.setdefault(f"{path[0]} {'with' if own == 'yes' else 'without'}", []).append(path[1])
        else:
            phrases[f"{'.'.join(path)}:"] = [own]
    return "; ".join(f"{opening} {', '.join(words)}" for opening, words in phrases.items())


def _own_settings(study: Study) -> dict[str, Any]:
    # With `records`, these two parts only repeat what it says.
    repeated = {"stays", "measurements"} if study.records else set()
    return study.model_dump(mode="json", exclude={"scenarios", "labels", "display_units", *repeated})


def with_defaults(settings: Mapping[str, Any], study_file: type[Study]) -> dict[str, Any]:
    """The settings of an older release, which lack the keys that came later."""
    filled = dict(settings)
    for key, field in study_file.model_fields.items():
        default = None if field.is_required() or field.default_factory else to_jsonable_python(field.default)
        own = settings.get(key, default)
        filled[key] = default | own if isinstance(default, dict) and isinstance(own, dict) else own
    return filled


def _changes(values: Sequence[Any], path: Path) -> Iterator[tuple[Path, list[str]]]:
    values = [_by_key(value, path) for value in values]
    if path == ("cohort",):
        orders = [", ".join(name for name in own if all(name in other for other in values)) for own in values]
        if len(set(orders)) > 1:
            yield ("order of the criteria",), orders
    if all(value == values[0] for value in values):
        return
    mappings = [value for value in values if isinstance(value, dict)]
    if _is_named(path) and len(mappings) < len(values):
        yield path, ["yes" if isinstance(value, dict) else "no" for value in values]
        if len(mappings) < 2:
            return
        values = [mappings[0] if value is None else value for value in values]
    if mappings and not (path and path[-1] in _OF_CELLS):
        for key in dict.fromkeys(key for mapping in mappings for key in mapping):
            yield from _changes([value.get(key) if isinstance(value, dict) else None for value in values], (*path, key))
    else:
        yield path, [_text(value, path) for value in values]


def _is_named(path: Path) -> bool:
    """Whether it is one variable or one criterion."""
    return len(path) == 2 and path[0] in _NAMED


def _by_key(value: Any, path: Path) -> Any:
    """Criteria go by their names. Whatever is empty or off is the same as absent."""
    if path == ("cohort",):
        return {criterion["name"]: criterion for criterion in value or ()}
    return None if value is False or value in ([], {}, "") else value


def _text(value: Any, path: Path) -> str:
    if value is None:
        return "none"
    if path[-1] in _OF_CELLS:
        return f"{len(value)} listed"
    if isinstance(value, list):
        return f"[{', '.join(_text(each, path) for each in value)}]"
    return f"{value:g}" if isinstance(value, float) else "true" if value is True else str(value)
