"""The part of the study file for the `baselines` analysis. The baseline classifiers read it too."""

from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from sepsimart.python_assets.study.section import Name, Names, Section, as_list

CLASSIFIERS = ("logistic", "random_forest", "xgboost")


def _named_once(names: list[str]) -> list[str]:
    if not names:
        raise ValueError("name at least one variable")
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise ValueError(f"{repeated[0]!r} is named twice; keep one")
    return names


def _in_order(cuts: list[float]) -> list[float]:
    if not cuts:
        raise ValueError("give at least one cut point")
    return sorted(set(cuts))


Variables = Annotated[Names, AfterValidator(_named_once)]
Cuts = Annotated[list[float], BeforeValidator(as_list), AfterValidator(_in_order)]


class Baselines(Section):
    """Named sets of markers to compare the index with."""

    signatures: dict[Name, Variables] = {}
    """Sets of markers, each fitted by logistic regression."""
    ablations: dict[Name, Variables] = {}
    """Sets of markers and covariates, each fitted by a random forest."""
    pairs: list[tuple[Name, Name]] = []
    """Pairs of markers: their correlation, and the AUROC of the two together."""
    cut_points: dict[Name, Cuts] = {}
    """By marker, the upper end of each band but the last, in its canonical unit."""
    trees: int = Field(500, ge=25, le=5000)
    """Trees in each random forest."""

    @model_validator(mode="after")
    def _is_unambiguous(self) -> Self:
        if taken := sorted({*self.signatures, *self.ablations} & {*CLASSIFIERS}):
            raise ValueError(f"{taken[0]!r} names a built-in baseline; give the set another name")
        if shared := sorted(self.signatures.keys() & self.ablations.keys()):
            raise ValueError(f"{shared[0]!r} names both a signature and an ablation set; rename one")
        if any(first == second for first, second in self.pairs):
            raise ValueError("each of the `pairs` needs two different markers")
        if len({frozenset(pair) for pair in self.pairs}) < len(self.pairs):
            raise ValueError("one of the `pairs` is given twice; keep one")
        return self

    def named_markers(self) -> set[str]:
        in_sets = (name for names in (*self.signatures.values(), *self.pairs) for name in names)
        return {*in_sets, *self.cut_points}

    def named_variables(self) -> set[str]:
        return {name for names in self.ablations.values() for name in names}
