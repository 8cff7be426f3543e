"""One imputation as a fitted transformer, made of plain data."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, Self

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Floats, Ints
from sepsimart.python_assets.imputation.donors import MAX_DONORS, DonorPool
from sepsimart.python_assets.imputation.draws import stay_keys, uniform
from sepsimart.python_assets.imputation.matching import N_DONORS
from sepsimart.python_assets.imputation.variable import Variable, encode, fill, term_slices


@dataclass(frozen=True)
class DonorModel:
    """One variable's regression, and its donors in groups with neighbouring predictions."""

    intercept: Floats
    coefficients: Floats
    group_predictions: Floats
    group_sizes: Ints
    donors: Floats
    """The donors' values, one group after another, and sorted within each."""

    @classmethod
    def measured(cls, intercept: float, coefficients: Floats, predictions: Floats, values: Floats) -> Self:
        """A model whose donors are real training values, five or more to a group. It must never be saved."""
        n_kept = min(len(values), MAX_DONORS)
        kept = np.lexsort((values, predictions))[(2 * np.arange(n_kept) + 1) * len(values) // (2 * n_kept)]
        predictions, values = predictions[kept], values[kept]
        sizes = _group_sizes(predictions)
        group = np.repeat(np.arange(len(sizes)), sizes)
        means = np.bincount(group, predictions) / sizes
        return cls(np.array(intercept), coefficients, means, sizes, values[np.lexsort((values, group))])

    @classmethod
    def synthetic(cls, intercept: float, coefficients: Floats, predictions: Floats, pool: DonorPool) -> Self:
        return cls(np.array(intercept), coefficients, *pool.grouped(predictions))

    def draw(self, terms: Floats, chance: Floats) -> Floats:
        """A donor from the nearest group, for terms of shape (terms, stays)."""
        prediction = np.full(len(chance), self.intercept)
        # Term by term: a matrix product's last bits depend on the size of the batch.
        for coefficient, term in zip(self.coefficients, terms, strict=True):
            prediction += coefficient * term
        group = np.searchsorted((self.group_predictions[:-1] + self.group_predictions[1:]) / 2, prediction)
        starts = np.cumsum(self.group_sizes) - self.group_sizes
        return np.asarray(self.donors[starts[group] + (chance * self.group_sizes[group]).astype(int)])


@dataclass(frozen=True)
class Imputer:
    variables: tuple[Variable, ...]
    """The columns that it fills."""
    models: tuple[DonorModel, ...]
    n_iterations: int
    seed: int

    def impute(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A completed copy, in which each row depends on its own values alone.

        Any other column is left as it is. So is a level that it does not know, which counts as unknown while the
        stay's other values are drawn.
        """
        codes = encode(frame, self.variables)
        keys = stay_keys(codes, self.seed)
        gaps = [np.flatnonzero(np.isnan(values)) for values in codes]
        slices = term_slices(self.variables)
        terms = np.empty((sum(variable.n_terms for variable in self.variables), len(frame)))
        for position, (variable, model, rows) in enumerate(zip(self.variables, self.models, gaps, strict=True)):
            codes[position, rows] = model.donors[(uniform(keys[rows], position) * len(model.donors)).astype(int)]
            terms[slices[position]] = variable.terms(codes[position]).T
        for draw in range(len(gaps), len(gaps) * (self.n_iterations + 1)):
            position = draw % len(gaps)
            if len(rows := gaps[position]):
                drawn = self.models[position].draw(terms.take(rows, axis=1), uniform(keys[rows], draw))
                codes[position, rows] = drawn
                terms[slices[position], rows] = self.variables[position].terms(drawn).T
        return fill(frame, self.variables, codes)

    def to_data(self) -> dict[str, Any]:
        """Lists, numbers and text, which survive JSON exactly."""
        return {
            "variables": [asdict(variable) | {"levels": list(variable.levels)} for variable in self.variables],
            "models": [{name: array.tolist() for name, array in vars(model).items()} for model in self.models],
            "n_iterations": self.n_iterations,
            "seed": self.seed,
        }

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        return cls(
            tuple(Variable(**entry | {"levels": tuple(entry["levels"])}) for entry in data["variables"]),
            tuple(DonorModel(*(np.array(entry[part.name]) for part in fields(DonorModel))) for entry in data["models"]),
            data["n_iterations"],
            data["seed"],
        )


def _group_sizes(ranked: Floats) -> Ints:
    """Sizes of donor groups: five, or more where a group would split equal predictions or leave a short last one."""
    end_of_ties = np.searchsorted(ranked, ranked, side="right").tolist()
    starts = [0]
    while len(ranked) >= N_DONORS and (end := end_of_ties[starts[-1] + N_DONORS - 1]) <= len(ranked) - N_DONORS:
        starts.append(end)
    return np.diff([*starts, len(ranked)])
