"""The index as a scikit-learn estimator, for notebooks."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from sepsimart.python_assets.arrays import Floats
from sepsimart.python_assets.errors import did_you_mean
from sepsimart.python_assets.scorers.index.model import fit_index, is_covered
from sepsimart.python_assets.stats.decision import fit_decision
from sepsimart.python_assets.study.catalogue import Marker, catalogue, is_reserved
from sepsimart.python_assets.study.settings import Binning, IndexSettings, Scaling


class BiologicalEnergyIndex(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The Biological Energy Index of a data frame with a column per marker, in canonical units and NaN where missing.

    A column outside the catalogue needs an entry in `markers`: "high_is_bad", "low_is_bad", or its normal range as
    (low, high). A stay with under 60% of the columns is left out of the fit, and its scores are NaN.
    """

    def __init__(
        self,
        markers: Mapping[str, str | tuple[float, float]] | None = None,
        scaling: Scaling = "min_max",
        binning: Binning = "rank",
    ) -> None:
        self.markers = markers
        self.scaling = scaling
        self.binning = binning

    def fit(self, X: pd.DataFrame, y: ArrayLike) -> Self:
        """`y` is 1 for an event, 0 for none, and NaN where it is not known."""
        if not isinstance(X, pd.DataFrame):
            raise TypeError("X must be a data frame, since its column names say which marker is which.")
        outcome = _outcome(y)
        if len(outcome) != len(X) or not np.isin(outcome[~np.isnan(outcome)], (0, 1)).all():
            raise ValueError("y needs one outcome for each row of X: 1 for an event, 0 for none, NaN if unknown.")
        panel = tuple(self._marker(name) for name in X.columns)
        values = _values(X, panel)
        rows = is_covered(values) & ~np.isnan(outcome)
        if len(np.unique(outcome[rows])) < 2:
            raise ValueError("Fitting needs events and non-events among the rows that have 60% of the markers.")
        self.model_ = fit_index(
            values[rows], outcome[rows], panel, IndexSettings(scaling=self.scaling, binning=self.binning)
        )
        self.decision_ = fit_decision(1 - self.model_.bei(values[rows]), outcome[rows], is_log_odds=False)
        self.weights_ = self.model_.parameters.set_index("marker")["weight"]
        self.classes_ = np.array([0, 1])
        self.feature_names_in_ = np.asarray(X.columns, dtype=object)
        self.n_features_in_ = len(panel)
        return self

    def score_stays(self, X: pd.DataFrame) -> pd.DataFrame:
        """Each stay's `bei`, `coverage`, `tipping_marker` and `energy_tier`."""
        values = self._checked(X)
        bei = self.model_.bei(values)
        return pd.DataFrame(
            {
                "bei": bei,
                "coverage": (~np.isnan(values)).mean(axis=1),
                "tipping_marker": self.model_.tipping_markers(values),
                "energy_tier": self.model_.tiers(bei),
            },
            index=X.index,
        )

    def tipping_contributions(self, X: pd.DataFrame) -> pd.DataFrame:
        values = self._checked(X)
        return pd.DataFrame(self.model_.tipping_contributions(values), X.index, self.feature_names_in_)

    def decision_function(self, X: pd.DataFrame) -> Floats:
        """The risk score, 1 − BEI."""
        values = self._checked(X)
        return 1 - self.model_.bei(values)

    def predict_proba(self, X: pd.DataFrame) -> Floats:
        risk = self.decision_function(X)
        probability = self.decision_.probability(risk)
        return np.column_stack([1 - probability, probability])

    def predict(self, X: pd.DataFrame) -> Floats:
        """1 above the training stays' Youden threshold, and else 0."""
        risk = self.decision_function(X)
        return self.decision_.alert(risk)

    def score(self, X: pd.DataFrame, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy among the stays that have both a score and a known outcome."""
        predicted, outcome = self.predict(X), _outcome(y)
        rows = ~np.isnan(predicted + outcome)
        weights = None if sample_weight is None else np.asarray(sample_weight, dtype=float)[rows]
        return float(np.average(predicted[rows] == outcome[rows], weights=weights))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan, tags.classifier_tags.multi_class = True, False
        return tags

    def _checked(self, X: pd.DataFrame) -> Floats:
        check_is_fitted(self)
        return _values(X, self.model_.panel)

    def _marker(self, name: str) -> Marker:
        known, given = catalogue().get(name), (self.markers or {}).get(name)
        plausible = known.plausible if known and is_reserved(name) else None
        if given is None and known:
            return known
        if given == "high_is_bad" or given == "low_is_bad":
            return Marker(name, name, "", "low_is_bad" if given == "low_is_bad" else "high_is_bad", plausible)
        if isinstance(given, tuple | list) and len(given) == 2 and given[0] < given[1]:
            return Marker(name, name, "", "two_sided", plausible, (given[0], given[1]))
        raise ValueError(
            f"Give {name!r} in `markers` as 'high_is_bad', 'low_is_bad' or (low, high)."
            f"{did_you_mean(str(name), catalogue())}"
        )


def _outcome(y: ArrayLike) -> Floats:
    return np.asarray(pd.Series(np.asarray(y).ravel()).astype("Float64").astype(float), dtype=np.float64)


def _values(frame: pd.DataFrame, panel: tuple[Marker, ...]) -> Floats:
    if absent := [marker.name for marker in panel if marker.name not in frame.columns]:
        raise ValueError(f"X lacks the columns {absent}. Add them, as NaN if they were not measured.")
    if text := [
        marker.name
        for marker in panel
        if pd.to_numeric(frame[marker.name], errors="coerce").count() < frame[marker.name].count()
    ]:
        raise ValueError(
            f"The columns {text} hold text. Convert them to numbers, or use a study file, which parses them."
        )
    values: Floats = frame[[marker.name for marker in panel]].apply(pd.to_numeric).astype(float).to_numpy()
    for marker, column in zip(panel, values.T, strict=True):
        low, high = marker.plausible or (-np.inf, np.inf)
        if n_outside := np.sum((column < low) | (column > high) | np.isinf(column)):
            raise ValueError(
                f"{n_outside} values of {marker.name} lie outside {low:g} to {high:g} {marker.unit}. "
                "Convert them to that unit, or set them to NaN."
            )
    return values
