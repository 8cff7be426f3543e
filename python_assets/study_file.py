"""Loads a whole study file: the keys in `study`, the settings of each analysis, and the frozen model that it names."""

from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError, create_model

from sepsimart.python_assets.analyses.analysis import all_analyses
from sepsimart.python_assets.errors import InputError, SepsimartError
from sepsimart.python_assets.study.agreement import contradictions, fill_from_model
from sepsimart.python_assets.study.changes import described_changes
from sepsimart.python_assets.study.display_units import display_unit_problems
from sepsimart.python_assets.study.frozen import TrainingStudy
from sepsimart.python_assets.study.labels import label_problems
from sepsimart.python_assets.study.loading import explain, read_content
from sepsimart.python_assets.study.record_rules import fill_from_records, in_its_keys, record_problems
from sepsimart.python_assets.study.scenarios import scenario_content
from sepsimart.python_assets.study.schema import Study


class _WithAnalyses(Study):
    @property
    def analyses_run(self) -> list[str]:
        return [analysis.name for analysis in all_analyses() if analysis.is_optional and analysis.runs(self)]

    def _problems(self) -> Iterator[str]:
        return (in_its_keys(self, problem) for problem in self._problems_of_all_parts())

    def _problems_of_all_parts(self) -> Iterator[str]:
        yield from super()._problems()
        yield from record_problems(self)
        if self.labels:
            from sepsimart.python_assets.scorers.registry import SCORERS  # it needs NumPy, which is slow to import

            yield from label_problems(self, SCORERS)
        yield from display_unit_problems(self)
        for analysis in all_analyses():
            yield from analysis.problems(self)
            for other in analysis.builds_on:
                if analysis.runs(self) and not self.runs(other):
                    yield f"analyses: `{analysis.name}` builds on `{other}`; add `{other}`."
        if self.frozen:
            yield from contradictions(self, self.frozen)


def _keys_of_analyses() -> dict[str, Any]:
    """The names that `analyses` accepts, and a key for the settings of each analysis that `Study` lacks."""
    names: Any = Literal[tuple(analysis.name for analysis in all_analyses() if analysis.is_optional)]
    keys: dict[str, Any] = {"analyses": (list[names] | None, Study.model_fields["analyses"])}
    for analysis in all_analyses():
        name, settings = analysis.name, analysis.settings
        if settings and name not in Study.model_fields:
            keys[name] = (settings, settings())
        elif settings and Study.model_fields[name].annotation is not settings:
            raise SepsimartError(f"analyses/{name}: the study file has another key of this name. Rename the analysis.")
    return keys


StudyFile = create_model(
    "StudyFile", __base__=_WithAnalyses, __doc__="One cohort and one outcome.", **_keys_of_analyses()
)


def load_study(path: str | Path) -> Study:
    file = Path(path)
    content, frozen = read_content(file), None
    if isinstance(model := content.get("model"), str) and model:
        from sepsimart.python_assets.scorers.frozen.file import read_model  # it needs NumPy, which is slow to import

        frozen = read_model(file.parent / model)
    study = _validated(deepcopy(content), file, frozen)
    _ = study.scorer_code  # A missing file or a syntax error shows now, and none of the code runs.
    study._scenario_studies = {name: _scenario(study, name, content, file) for name in study.scenarios}
    return study


def _scenario(study: Study, name: str, content: dict[str, Any], file: Path) -> Study:
    try:
        merged = scenario_content(content, name, study.scenarios[name])
        scenario = _validated(merged, file, study.frozen)
        if scenario.only_derives:
            raise InputError("analyses: with an empty list it would have no metrics.")
        if not described_changes(study, scenario):
            raise InputError("it changes nothing of the study. Correct or remove it.")
    except InputError as error:
        raise InputError(f"{file}, scenario {name!r}: {str(error).removeprefix(f'{file}: ')}") from None
    return scenario


def _validated(content: dict[str, Any], file: Path, frozen: TrainingStudy | None) -> Study:
    if "records" in content:
        fill_from_records(content, file, frozen)
    if frozen:
        fill_from_model(content, frozen)
    try:
        study = StudyFile.model_validate(content, context=frozen)
    except ValidationError as error:
        raise InputError(f"{file}: correct the study file:\n{explain(error)}") from None
    study._file = file.absolute()
    return study
