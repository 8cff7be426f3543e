"""Reads a study file, and explains what is wrong with it."""

import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from sepsimart.python_assets.errors import InputError

MAX_BYTES = 1 << 20
MAX_DEPTH = 20
MAX_VALUES = 100_000  # with every alias written out
UNCONFIRMED = "CONFIRM"
"""`sepsimart init` puts this word before each guess."""


class _TextLoader(yaml.BaseLoader):
    """Keeps every scalar as typed, so that the codes `no`, `010` and `1.10` do not become False, 8 and 1.1."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen: set[str] = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _problem("a key must be plain text; put quotes around text that has braces", key.start_mark)
            if key.value in seen:
                raise _problem(f"the key {key.value!r} is given twice", key.start_mark)
            seen.add(key.value)
        nulls = {key.value: None for key, value in node.value if _is_null(value)}
        own = {key: value for key, value in super().construct_mapping(node, deep).items() if key not in nulls}
        merged = own.pop("<<") if isinstance(own.get("<<"), dict) else {}
        return nulls | merged | {key: value if key == "path" else _composed(value) for key, value in own.items()}


def _composed(value: object) -> object:
    """The text in Unicode's NFC form, as are the cells that codes are compared with."""
    if isinstance(value, list):
        return [_composed(each) for each in value]
    return unicodedata.normalize("NFC", value) if isinstance(value, str) else value


def _problem(problem: str, mark: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


def _is_null(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and node.style is None and node.value in ("", "~", "null", "Null", "NULL")


def without_nulls(value: Any) -> Any:
    """A key without a value is as good as absent."""
    if isinstance(value, dict):
        return {key: without_nulls(inner) for key, inner in value.items() if inner is not None}
    return [without_nulls(each) for each in value] if isinstance(value, list) else value


def _refuse_oversized(events: Iterable[yaml.Event], file: Path) -> None:
    """Refuses a file that is too deep or too large. It counts the parser's events, before any alias is expanded."""
    n_values, opened, sizes = 0, [], {}
    for event in events:
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, n_values))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, n_before = opened.pop()
            sizes[anchor] = n_values - n_before
        n_values += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(opened) > MAX_DEPTH:
            raise InputError(f"{file}: it is nested beyond the limit of {MAX_DEPTH} levels. Check its brackets.")
        if n_values > MAX_VALUES:
            raise InputError(f"{file}: with its aliases written out, it is over the limit of {MAX_VALUES:,} values.")


def _refuse_unconfirmed(events: Iterable[yaml.Event], text: str, file: Path) -> None:
    guesses = (e for e in events if isinstance(e, yaml.ScalarEvent) and e.value.split()[:1] == [UNCONFIRMED])
    lines = text.splitlines()
    if numbers := sorted({guess.start_mark.line for guess in guesses if guess.start_mark}):
        listed = "".join(f"\n  line {number + 1}: {lines[number].strip()}" for number in numbers)
        raise InputError(f"{file}: check each guess, correct it if need be, and delete the word {UNCONFIRMED}:{listed}")


def _read_text(file: Path, kind: str) -> str:
    try:
        with file.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{file}: the {kind} cannot be opened ({error.strerror}). Check the path.") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{file}: it is over the {kind}'s limit of {MAX_BYTES >> 20} MB. Is it the cohort's file?")
    # Text copied from a web page has no-break spaces, which YAML does not take for spaces.
    return content.decode("utf-8-sig").replace("\u00a0", " ")


def read_yaml(file: Path, kind: str) -> Any:
    try:
        text = _read_text(file, kind)
        _refuse_oversized(yaml.parse(text, _TextLoader), file)
        _refuse_unconfirmed(yaml.parse(text, _TextLoader), text, file)
        return yaml.load(text, _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{file}{line}: not valid YAML: {error.problem}. Correct that line.") from None
    except (yaml.YAMLError, UnicodeError):
        raise InputError(f"{file}: the {kind} is not plain text in UTF-8. Save it so.") from None


def read_content(file: Path) -> dict[str, Any]:
    """The study file's keys, not yet validated."""
    content = read_yaml(file, "study file")
    if not isinstance(content, dict):
        raise InputError(f"{file}: this is no study file, which is YAML with `name`, `stays`, `outcome` and `markers`.")
    # In a scenario, null removes a key of the study.
    return {
        key: value if key == "scenarios" else without_nulls(value)
        for key, value in content.items()
        if value is not None
    }


def explain(error: ValidationError) -> str:
    lines = []
    for problem in error.errors(include_input=False):
        key = ".".join(str(part) for part in problem["loc"] if not str(part).startswith("["))
        message = "this key is required" if problem["type"] == "missing" else problem["msg"]
        if problem["type"].startswith("date_"):
            message = "write the date as YYYY-MM-DD"
        for line in message.removeprefix("Value error, ").splitlines():
            lines.append(f"  {key}: {line}" if key else f"  {line}")
    return "\n".join(lines)
