"""Finds a column under which one person has several rows, by its name or by how those rows resemble each other."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from sepsimart.python_assets.inputs.drafting import roles
from sepsimart.python_assets.inputs.drafting.markers import names_a_marker
from sepsimart.python_assets.inputs.drafting.sample import Column, Sample

_MIN_NAMED_IDS, _MIN_OTHER_IDS = 5, 10
_MAX_MARKERS = 12
_PLACEHOLDER = r"0+|9{3,}|-[0-9]+"

Resemblance = Literal["alike", "unlike", "unclear"]


@dataclass(frozen=True)
class Repeated:
    """A column that seems to identify people, some of whom have several rows."""

    column: Column
    is_certain: bool
    """The name or the other columns show it. Otherwise only the look of its values does."""
    is_id_like: bool

    def __str__(self) -> str:
        return f"{self.column.name!r} has {self.column.n_values:,} values in {len(self.column.cells):,} rows"


def repeated_ids(sample: Sample, outcome: Column | None, mapped: Collection[str] = ()) -> list[Repeated]:
    """The id columns that repeat, but for `mapped` ones: the likeliest first, then the one with most values."""
    candidates = [c for c in map(_without_placeholders, sample.columns) if c.name not in mapped and _could_be_ids(c)]
    traits = _Traits.of(sample, outcome) if candidates else None
    found = [each for column in candidates if traits and (each := _examine(column, sample, traits))]
    return sorted(found, key=lambda each: (not each.is_certain, not each.is_id_like, -each.column.n_values))


def person_among(found: Sequence[Repeated]) -> Repeated | None:
    """Picks the person's id. An admission's id may repeat too, but it groups fewer rows."""
    equals = [each for each in found if (each.is_certain, each.is_id_like) == (found[0].is_certain, True)]
    named = [each for each in equals if roles.is_named(roles.PATIENT, each.column)]
    return min(
        named or equals or found[:1], key=lambda each: each.column.n_values / len(each.column.cells), default=None
    )


def continued_id(sample: Sample, outcome: Column | None, columns: Sequence[Column]) -> Column | None:
    """The one of these columns that has a person's id in their first row alone, and is blank in their other rows."""
    for column in columns:
        if not (_MIN_NAMED_IDS <= len(column.cells) <= 0.9 * sample.n_rows and column.cells.index[0] == sample.rows[0]):
            continue
        is_first_text = column is sample.columns[0] and not column.is_numeric
        if column.n_values < 0.8 * len(column.cells) or not (is_first_text or is_id_like(column)):
            continue
        has_id, traits = pd.Series(sample.rows.isin(column.cells.index), sample.rows), _Traits.of(sample, outcome)
        filled = replace(column, cells=column.cells.reindex(sample.rows).ffill())
        if (
            any(trait.runs_on(has_id, may_be_blank=True) for trait in traits.personal)
            or any(trait.runs_on(has_id, may_be_blank=False) for trait in traits.outcome)
            or any(_has_row_per_label(filled, other) for other in sample.columns)
        ):
            return column
    return None


def is_id_like(column: Column) -> bool:
    """Whether it is named as an id, or holds values such as P017, 00123, long numbers, or 1, 2, 3 evenly used."""
    if roles.is_named(roles.ANY_ID, column):
        return True
    if column.n_values < _MIN_OTHER_IDS or _is_quantity(column) or roles.has_word(roles.SHARED_THINGS, column):
        return False
    if not column.mostly(r"[1-9][0-9]*(\.0)?|0", 0.9):
        is_amount = column.mostly(r"[<>]?-?[0-9]+([.,/][0-9]+)? ?[a-zA-Z%]{0,3}") and not column.mostly("[0-9]+")
        return column.mostly(r"([^\s0-9]+ )?\S*[0-9]\S*", 0.9) and not is_amount
    numbers = column.numbers
    if numbers.min() >= 100_000 and len(str(int(numbers.min()))) == len(str(int(numbers.max()))):
        return not column.mostly(r".*00|(19|20)[0-9]{2}[01][0-9][0-3][0-9]")  # cell counts, and dates
    # How often each value of a measurement occurs varies at least as in a Poisson distribution, gaps included.
    span = numbers.max() - numbers.min() + 1
    mean = len(numbers) / span
    variance = (numbers.value_counts() ** 2).sum() / span - mean**2
    return bool(column.n_values > 0.8 * span and variance < mean / 2)


def _has_row_per_label(ids: Column, labels: Column) -> bool:
    """Whether no id has a label twice, although chance would often make it so. Visits are like this."""
    if not 2 <= labels.n_values <= len(labels.cells) / 3:
        return False
    pairs = pd.concat({"id": ids.cells, "label": labels.cells}, axis=1, join="inner")
    sizes = pairs["id"].value_counts()
    by_chance = (sizes * (sizes - 1) / 2).sum() * (pairs["label"].value_counts(normalize=True) ** 2).sum()
    return bool(by_chance >= 10 and pairs.duplicated().sum() <= 0.02 * min(by_chance, len(pairs)))


def _is_quantity(column: Column) -> bool:
    return (
        (roles.has_word(roles.QUANTITIES, column) and not roles.has_word("id", column))
        or roles.is_named("|".join((*roles.COMPARATORS.values(), roles.COVARIATES["age"][0])), column)
        or names_a_marker(column.name, surely=True)
        or column.is_dated
        or column.mostly(r"[0-9]*[.,][0-9]*[1-9][0-9]*|[0-9]+:[0-9:]+|[-−–+<>≤≥].*", 0.1)
    )


def _without_placeholders(column: Column) -> Column:
    """The column without what is typed for an unknown id, such as 0 or "unknown"."""
    if not roles.is_named(roles.ANY_ID, column):
        return column
    cells = column.cells[~column.cells.str.fullmatch(_PLACEHOLDER)]
    has_digit = cells.str.contains("[0-9]")
    return replace(column, cells=cells[has_digit] if has_digit.sum() > len(cells) / 2 else cells)


def _could_be_ids(column: Column) -> bool:
    if not _MIN_NAMED_IDS <= column.n_values < len(column.cells):
        return False
    if roles.is_named(roles.PATIENT, column):
        return True
    if column.cells.value_counts().iloc[0] > len(column.cells) / 4:
        return False
    return roles.is_named(roles.ANY_ID, column) or (column.n_values >= _MIN_OTHER_IDS and not _is_quantity(column))


@dataclass(frozen=True)
class _Trait:
    """Something in which a person's rows agree."""

    values: "pd.Series[float]"
    tolerance: float = 0
    min_kappa: float = 0.9
    """The agreement that is needed, as Cohen's kappa: 0 is chance and 1 is perfect."""

    def within(self, ids: Column) -> Resemblance:
        rows = pd.DataFrame({"id": ids.cells, "value": self.values}).dropna()
        is_first = ~rows["id"].duplicated()
        agrees = self._agree(rows["value"], rows.groupby("id")["value"].transform("first"))[~is_first]
        chance = self._agree(rows["value"], rows["value"].sample(frac=1, random_state=0)).mean() if len(rows) else 1
        if len(agrees) < 5 or chance > 0.98:
            return "unclear"
        kappa = (agrees.mean() - chance) / (1 - chance)
        if kappa < self.min_kappa / 2:
            return "unlike"
        if kappa < self.min_kappa or bdtrc(agrees.sum() - 1, len(agrees), chance) > 1e-4:
            return "unclear"
        # Days of follow-up fix the outcome too. But there, neighbouring numbers agree as well as equal ones.
        ordered = rows["value"][is_first].reindex(ids.numbers.sort_values().index).dropna()
        if len(ordered) > 1 and not is_id_like(ids):
            neighbours = self._agree(ordered.iloc[1:], ordered.iloc[:-1]).mean()
            return "alike" if (neighbours - chance) / (1 - chance) < 0.6 * kappa else "unclear"
        return "alike"

    def runs_on(self, has_id: "pd.Series[bool]", *, may_be_blank: bool) -> bool:
        """Whether a row without an id agrees with the id's row just above it, far more often than a new id's does."""
        values = self.values.reindex(has_id.index)
        agrees = self._agree(values, values.shift()) | (values.isna().to_numpy() & may_be_blank)
        below = agrees[~has_id & has_id.shift(fill_value=False)]
        if len(below) < 5 or below.mean() < 0.95:
            return False
        return bool(bdtrc(below.sum() - 1, len(below), agrees[has_id].mean()) < 1e-4)

    def _agree(self, first: "pd.Series[float]", second: "pd.Series[float]") -> np.ndarray:
        return np.asarray(np.abs(first.to_numpy() - second.to_numpy()) <= self.tolerance)


@dataclass(frozen=True)
class _Traits:
    personal: Sequence[_Trait]
    """Age and sex."""
    outcome: Sequence[_Trait]
    markers: Sequence[_Trait]

    @classmethod
    def of(cls, sample: Sample, outcome: Column | None) -> "_Traits":
        def codes(column: Column | None) -> Iterator[_Trait]:
            if column:
                yield _Trait(pd.Series(pd.factorize(column.cells.str.lower())[0], column.cells.index, dtype=float))

        age, sex = (roles.first_named(roles.COVARIATES[name][0], sample.columns) for name in ("age", "sex"))
        markers = [c for c in sample.columns if c.n_values >= 10 and names_a_marker(c.name)][:_MAX_MARKERS]
        return cls(
            [*([_Trait(age.numbers, tolerance=3, min_kappa=0.7)] if age else ()), *codes(sex)],
            [*codes(outcome)],
            [_Trait(column.numbers.rank(pct=True), tolerance=0.2, min_kappa=0.4) for column in markers],
        )


def _examine(column: Column, sample: Sample, traits: _Traits) -> Repeated | None:
    if roles.is_named(roles.PATIENT, column):
        return Repeated(column, is_certain=True, is_id_like=True)
    personal = [trait.within(column) for trait in traits.personal]
    if roles.is_named(roles.ANY_ID, column):
        return Repeated(column, is_certain="unlike" not in personal, is_id_like=True)
    if personal == ["alike", "alike"] or any(trait.within(column) == "alike" for trait in traits.outcome):
        return Repeated(column, is_certain=True, is_id_like=is_id_like(column))
    if "unlike" in personal or roles.has_word(roles.SHARED_THINGS, column):
        return None
    looks_right = is_id_like(column)
    n_repeats = len(column.cells) - column.n_values
    is_in_runs = (column.cells == column.cells.shift()).sum() >= 0.9 * n_repeats
    has_visits = (looks_right or is_in_runs) and any(_has_row_per_label(column, other) for other in sample.columns)
    n_alike = sum(trait.within(column) == "alike" for trait in traits.markers)
    is_certain = (
        (has_visits and is_in_runs)
        or ("alike" in personal and (looks_right or is_in_runs))
        or n_alike >= max(3, len(traits.markers) / 2)
    )
    # Beds and diagnoses have codes too, but few of them, and some are far commoner than others.
    sizes = column.cells.value_counts()
    is_spread = has_visits or is_in_runs or sizes.mean() <= 2 or sizes.var() < sizes.mean() / 2
    if is_certain or (looks_right and is_spread):
        return Repeated(column, is_certain, looks_right)
    return None
