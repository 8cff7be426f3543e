"""Reads a study file, and explains what is wrong with it."""

from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.study.schema import Study


class _TextLoader(yaml.BaseLoader):
    """Keeps every scalar as typed, so that the codes `no`, `010` and `1.10` do not become False, 8 and 1.1."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen: set[str] = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"the key {key.value!r} is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        node.value = [(key, value) for key, value in node.value if not _is_null(value)]
        return super().construct_mapping(node, deep)


def _is_null(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and node.style is None and node.value in ("", "~", "null")


def load_study(path: str | Path) -> Study:
    file = Path(path)
    try:
        content = yaml.load(file.read_bytes(), _TextLoader)
    except OSError as error:
        raise InputError(f"{file}: the study file cannot be opened ({error.strerror}). Check the path.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{file}{line}: not valid YAML: {error.problem}. Correct that line.") from None
    except yaml.YAMLError:
        raise InputError(f"{file}: the study file is not UTF-8 text. Save it as UTF-8.") from None
    if not isinstance(content, dict):
        raise InputError(f"{file}: this is no study file, which is YAML with `name`, `stays`, `outcome` and `markers`.")
    try:
        study = Study.model_validate(content)
    except ValidationError as error:
        raise InputError(f"{file}: correct the study file:\n{_explain(error)}") from None
    study._file = file.absolute()
    return study


def _explain(error: ValidationError) -> str:
    lines = []
    for problem in error.errors(include_input=False):
        key = ".".join(str(part) for part in problem["loc"] if not str(part).startswith("["))
        message = "this key is required" if problem["type"] == "missing" else problem["msg"]
        for line in message.removeprefix("Value error, ").splitlines():
            lines.append(f"  {key}: {line}" if key else f"  {line}")
    return "\n".join(lines)
