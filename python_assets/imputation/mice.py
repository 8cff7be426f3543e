"""Runs the chained equations on training stays."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Floats, Ints, Progress, silent
from sepsimart.python_assets.imputation.donors import DonorPool, without_rare_values
from sepsimart.python_assets.imputation.draws import stay_keys
from sepsimart.python_assets.imputation.imputer import DonorModel, Imputer
from sepsimart.python_assets.imputation.matching import cross_products, draw_regression, match
from sepsimart.python_assets.imputation.variable import Variable, encode, fill, term_slices
from sepsimart.python_assets.threads import run_all

N_IMPUTATIONS = 20
N_ITERATIONS = 20
DECIMALS = 9
MAX_VARIABLES = 100
"""Time grows with the cube of the number of variables, so optional analyses impute no more than these."""
CELLS_AT_ONCE = 400_000
"""Chains are run in batches of about this many numbers, since many small NumPy calls are slow."""


@dataclass(frozen=True)
class Mice:
    """The result of imputing. Only `imputers` may be saved: the other fields hold the training stays' values."""

    imputers: tuple[Imputer, ...]
    training: pd.DataFrame
    imputed: Floats
    """Shape (imputations, missing cells), variable after variable."""
    trace: Floats
    """Shape (imputations, iterations, variables, 2): the mean and SD of the imputed values."""

    @property
    def variables(self) -> tuple[Variable, ...]:
        return self.imputers[0].variables

    def completed(self, imputation: int) -> pd.DataFrame:
        """The training stays with the imputations of this chain, counted from 0."""
        codes = encode(self.training, self.variables)
        codes[np.isnan(codes)] = self.imputed[imputation]
        return fill(self.training, self.variables, codes)


def fit_mice(
    training: pd.DataFrame,
    seed: int,
    *,
    patients: Ints | None = None,
    keep_measured: bool = False,
    n_imputations: int = N_IMPUTATIONS,
    n_iterations: int = N_ITERATIONS,
    progress: Progress = silent,
) -> Mice:
    """Multiple imputation in which every column predicts every other. A column that is not numeric is a category.

    `patients` numbers each stay's patient, where some have several. With `keep_measured` the imputers keep
    patients' own values, and rare levels and variables too: that is for an analysis that never saves them.
    """
    patients = np.arange(len(training)) if patients is None else patients
    usable = training if keep_measured else without_rare_values(training, patients)
    variables = tuple(Variable.learn(column) for _, column in usable.items() if column.notna().any())
    codes = encode(training, variables)
    order = np.argsort(stay_keys(codes, seed), kind="stable")
    pools = (
        None
        if keep_measured
        else [DonorPool.of(*pair, patients[order]) for pair in zip(variables, codes[:, order], strict=True)]
    )
    rng = np.random.default_rng(seed)
    at_once = max(CELLS_AT_ONCE // max(len(training) * sum(variable.n_terms for variable in variables), 1), 1)
    sizes = np.diff([*range(0, n_imputations, at_once), n_imputations]).tolist()

    def run_chains(batch: tuple[int, np.random.Generator]) -> tuple[list[Imputer], Floats, Floats]:
        chains = _Chains(variables, codes[:, order], *batch)
        trace = np.stack([chains.iterate() for _ in range(n_iterations)], axis=1)
        imputers = [
            Imputer(variables, models, n_iterations, int(chains.rng.integers(2**53))) for models in chains.models(pools)
        ]
        return imputers, chains.codes[:, :, np.argsort(order)][:, np.isnan(codes)], trace

    # Each batch has its own random numbers, so the result is the same on any number of threads.
    batches = list(zip(sizes, [rng, *rng.spawn(len(sizes) - 1)], strict=True))
    imputers, imputed, traces = zip(*run_all(run_chains, batches, "imputing", progress), strict=True)
    return Mice(tuple(chain(*imputers)), training, np.concatenate(imputed), np.concatenate(traces))


def summarised(variable: Variable, codes: Floats) -> Floats:
    """What the diagnostics average: a number itself, or whether a category has its commonest level."""
    return (codes == 0).astype(float) if variable.levels else codes


class _Chains:
    def __init__(self, variables: Sequence[Variable], codes: Floats, n_chains: int, rng: np.random.Generator) -> None:
        self.variables, self.slices, self.rng = variables, term_slices(variables), rng
        self.observed = [np.flatnonzero(~np.isnan(values)) for values in codes]
        self.missing = [np.flatnonzero(np.isnan(values)) for values in codes]
        self.donors = [values[rows] for values, rows in zip(codes, self.observed, strict=True)]
        self.codes = np.repeat(codes[None], n_chains, axis=0)
        self.terms = np.empty((n_chains, codes.shape[1], sum(variable.n_terms for variable in variables)))
        for position, (variable, rows) in enumerate(zip(variables, self.missing, strict=True)):
            self.codes[:, position, rows] = rng.choice(self.donors[position], (n_chains, len(rows)))
            self.terms[:, :, self.slices[position]] = variable.terms(self.codes[:, position])

    def iterate(self) -> Floats:
        """Redraw every missing value once. Returns this iteration's part of the trace."""
        trace = np.full((*self.codes.shape[:2], 2), np.nan)
        # Subtracting the few stays that lack a value is faster than summing over all those that have it.
        products = cross_products(self.terms)
        for position, (variable, rows) in enumerate(zip(self.variables, self.missing, strict=True)):
            if not len(rows):
                continue
            terms = self.terms.take(rows, axis=1)
            products -= cross_products(terms)
            donors, intercept, coefficients = self._regress(position, products)
            recipients = intercept[:, None] + (terms @ coefficients[..., None])[..., 0]
            drawn = self.donors[position][match(donors, recipients, self.rng)]
            self.codes[:, position, rows] = drawn
            self.terms[:, rows, self.slices[position]] = terms[:, :, self.slices[position]] = variable.terms(drawn)
            products += cross_products(terms)
            trace[:, position, 0] = summarised(variable, drawn).mean(axis=1)
            if len(rows) > 1:
                trace[:, position, 1] = summarised(variable, drawn).std(axis=1, ddof=1)
        return trace

    def models(self, pools: Sequence[DonorPool] | None) -> list[tuple[DonorModel, ...]]:
        """Each chain's model of every variable, complete ones too, since a new stay may lack any."""
        fits = [
            self._regress(position, cross_products(self.terms.take(rows, axis=1)))
            for position, rows in enumerate(self.observed)
        ]
        return [
            tuple(
                DonorModel.synthetic(intercept[number], coefficients[number], predictions[number], pools[position])
                if pools
                else DonorModel.measured(
                    intercept[number], coefficients[number], predictions[number], self.donors[position]
                )
                for position, (predictions, intercept, coefficients) in enumerate(fits)
            )
            for number in range(len(self.codes))
        ]

    def _regress(self, position: int, products: Floats) -> tuple[Floats, Floats, Floats]:
        """The donors' predictions, and a drawn intercept and coefficients."""
        donors = self.observed[position]
        fitted, intercept, drawn = draw_regression(products, len(donors), self.slices[position], self.rng)
        # Rounded, so that donors with the same terms tie exactly.
        return np.round((self.terms @ fitted[..., None])[..., 0].take(donors, axis=1), DECIMALS), intercept, drawn
