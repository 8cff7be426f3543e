"""The parts of the study file for the index paper's further analyses."""

from pydantic import Field

from sepsimart.python_assets.study.section import Interval, Name, Names, Section


class Baselines(Section):
    """Named sets of markers to compare the index with."""

    signatures: dict[Name, Names] = {}
    """Sets of markers, each fitted by logistic regression."""
    ablations: dict[Name, Names] = {}
    """Sets of markers and covariates, each fitted by a random forest."""
    pairs: list[tuple[Name, Name]] = []
    """Pairs of markers: their correlation, and the AUROC of the two together."""
    cut_points: dict[Name, list[float]] = {}
    """By marker, the upper end of each band but the last, in its canonical unit."""

    def named_markers(self) -> set[str]:
        in_sets = (name for names in (*self.signatures.values(), *self.pairs) for name in names)
        return {*in_sets, *self.cut_points}

    def named_variables(self) -> set[str]:
        return {name for names in self.ablations.values() for name in names}


class Kinetics(Section):
    """Where each marker's later value is found."""

    day: float = Field(5, gt=0)
    """The day of the later value. A patient who died before it could not be measured."""
    columns: dict[Name, Name] = {}
    """By marker, the column of the stays with its later value, in the marker's own unit."""
    window_hours: Interval | None = None
    """A second window, for the markers that come from the measurements."""
