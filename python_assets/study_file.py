"""Loads a whole study file: the keys in `study`, the settings of each analysis, and the frozen model that it names."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.scorers.frozen.file import read_model
from sepsimart.python_assets.study.agreement import contradictions, fill_from_model
from sepsimart.python_assets.study.loading import explain, read_content
from sepsimart.python_assets.study.schema import Study


class StudyFile(Study):
    """One cohort and one outcome."""

    def _problems(self) -> Iterator[str]:
        yield from super()._problems()
        if self.frozen:
            yield from contradictions(self, self.frozen)


def load_study(path: str | Path) -> Study:
    file = Path(path)
    content, frozen = read_content(file), None
    if isinstance(model := content.get("model"), str) and model:
        frozen = read_model(file.parent / model)
        fill_from_model(content, frozen)
    try:
        study = StudyFile.model_validate(content, context=frozen)
    except ValidationError as error:
        raise InputError(f"{file}: correct the study file:\n{explain(error)}") from None
    study._file = file.absolute()
    return study
