"""The study file's `cohort`: the criteria that a stay must meet, in order."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from sepsimart.python_assets.errors import did_you_mean
from sepsimart.python_assets.study.cohort import CovariateMapping, Stays
from sepsimart.python_assets.study.section import Codes, Name, Section


class Criterion(Section):
    """One step of the cohort's definition. It is applied to the stays that met the earlier ones."""

    name: Name
    """What the stays that meet it are called in the flow diagram, such as Adults."""
    variable: Name | None = None
    """A marker, covariate or comparator of the study. A stay without a value meets no condition on that value."""
    column: Name | None = None
    """In place of `variable`, a column of the stays that only selects the cohort, and is in no analysis."""
    at_least: float | None = None
    """The lowest value that is kept. A catalogue marker's is in its canonical unit."""
    below: float | None = None
    """Values under this are kept."""
    among: Codes = Field([], alias="in")
    """The levels or numbers that are kept."""
    measured: bool | None = None
    """True keeps the stays that have a usable value in the window, and false those that have none."""
    first_stay: bool = False
    """Keep each patient's earliest stay, by `stays.time_zero`."""
    model: Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$", max_length=200)] | None = None
    """A model in the study's `dbt` folder, whose column `stay_id` lists the stays to keep."""

    sepsis3: bool = False
    """With `records`, keep the stays that meet Sepsis-3. This criterion needs no `name`."""

    @model_validator(mode="before")
    @classmethod
    def _name_sepsis3(cls, data: object) -> object:
        return {"name": "Sepsis-3"} | data if isinstance(data, dict) and "sepsis3" in data else data

    @property
    def kind(self) -> Literal["variable", "first_stay", "model"]:
        return "first_stay" if self.first_stay else "model" if self.model or self.sepsis3 else "variable"

    @property
    def has_limits(self) -> bool:
        return self.at_least is not None or self.below is not None

    @model_validator(mode="after")
    def _is_one_condition(self) -> Self:
        on_value = self.has_limits or bool(self.among)
        if sum(map(bool, (self.variable, self.column, self.first_stay, self.model, self.sepsis3))) != 1:
            raise ValueError(
                "give exactly one of `variable`, `column`, `first_stay: true`, `sepsis3: true` and `model`"
            )
        if (self.kind == "variable") != (on_value or self.measured is not None):
            raise ValueError("a `variable` or `column` goes with `at_least`, `below`, `in` or `measured`")
        if self.measured is False and on_value:
            raise ValueError("no stay can have a value and `measured: false`; remove one")
        if self.at_least is not None and self.below is not None and self.at_least >= self.below:
            raise ValueError("`at_least` must be less than `below`")
        return self


def criterion_problems(
    criteria: Sequence[Criterion], stays: Stays, variables: Mapping[str, Section], *, has_dbt: bool
) -> Iterator[str]:
    for name, count in Counter(criterion.name for criterion in criteria).items():
        if count > 1:
            yield f"cohort: two criteria are called {name!r}; rename one."
    for criterion in criteria:
        problem = _variable_problem(criterion, variables) if criterion.variable else None
        if criterion.first_stay and not (stays.patient and stays.time_zero):
            problem = "`first_stay` needs `stays.patient` and `stays.time_zero`."
        if criterion.model and not has_dbt:
            problem = "`model` needs `dbt`, the folder that holds the model."
        if problem:
            yield f"cohort, {criterion.name!r}: {problem}"


def _variable_problem(criterion: Criterion, variables: Mapping[str, Section]) -> str | None:
    name = str(criterion.variable)
    if (mapping := variables.get(name)) is None:
        nearest = did_you_mean(name, variables) or " For any other column of the stays, write `column`."
        return f"{name!r} is no marker, covariate or comparator of this study.{nearest}"
    if not (isinstance(mapping, CovariateMapping) and mapping.type == "category"):
        is_number = all(code.removeprefix("-").replace(".", "", 1).isdecimal() for code in criterion.among)
        return None if is_number else f"{name} is a number, so `in` lists numbers. Does it need `type: category`?"
    if criterion.has_limits:
        return f"{name} is a category; list its levels under `in`."
    levels = {level.lower() for level in mapping.levels}
    if levels and (unknown := [code for code in criterion.among if code.strip().lower() not in levels]):
        return f"{unknown[0]!r} is no level of {name}. Use one of: {', '.join(mapping.levels)}."
    return None
