"""Sets releases side by side, of one study or of several, and tests each against the first on the stays they share."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import pandas as pd

from sepsimart.orchestration.releases.fingerprints import PUBLISHED_STAYS, fingerprints
from sepsimart.python_assets.analyses.scenarios.pairing import (
    COUNTS,
    HEADLINE_SCORERS,
    PREDICTIONS,
    SCORED,
    paired_tests,
    shared_stays,
    with_holm,
)
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.frames import stack
from sepsimart.python_assets.scorers.frozen.linkage import VALUE_PREFIX, link
from sepsimart.python_assets.study.changes import changed_settings, with_defaults
from sepsimart.python_assets.study_file import StudyFile
from sepsimart.python_assets.verdicts import headline_validation
from sepsimart.python_assets.warehouse.connection import open_release
from sepsimart.python_assets.warehouse.workspace import RELEASES, WAREHOUSE

MAX_CORRECTED_SHARE = 0.1
"""Outcomes that differ count as corrections up to this share of the stays with the rarer outcome."""
OTHER_FOLDS = "no test, since the folds differ"
_METRICS = f"""
    select metrics.*, scorer in ({HEADLINE_SCORERS}) as is_headline, kind in ('index', 'learner') as is_fitted
    from metrics join scorers using (scorer)
"""
_ABOUT = f"""
    select study, release_id, sepsimart_version, model_id, input_digest, has_stay_ids, settings, counts.*
    from release, ({COUNTS}) as counts
"""


@dataclass(frozen=True)
class Side:
    """One of the releases that are compared."""

    name: str
    about: dict[str, Any]
    settings: dict[str, Any]
    metrics: pd.DataFrame
    """With `is_fitted` for an index or a learner, and `is_headline` for those, the comparators and SOFA."""
    stays: pd.DataFrame
    fingerprints: pd.DataFrame
    """A row for each of `stays`."""
    predictions: pd.DataFrame
    folds: pd.DataFrame
    """Those of the first repetition."""

    @classmethod
    def read(cls, place: Path) -> Self:
        with open_release(_file(place)) as warehouse:
            [about] = warehouse.sql(_ABOUT).to_arrow_table().to_pylist()
            return cls(
                str(place),
                about,
                with_defaults(json.loads(about["settings"]), StudyFile),
                warehouse.execute(_METRICS).df(),
                warehouse.execute("select stay_id, patient_id, outcome, weight from stays order by stay_id").df(),
                fingerprints(warehouse, PUBLISHED_STAYS, has_ids=about["has_stay_ids"]),
                warehouse.execute(PREDICTIONS).df(),
                warehouse.execute("select stay_id, fold from folds where repetition = 1").df(),
            )

    @property
    def validation(self) -> str | None:
        return headline_validation(self.metrics[self.metrics["metric"] == "auroc"])


@dataclass(frozen=True)
class Pairing:
    """A later release against the first."""

    finding: str
    """What they share, or why they are not paired."""
    tests: pd.DataFrame = field(default_factory=pd.DataFrame)


def _file(place: Path) -> Path:
    """A study's folder, a warehouse's file, or FOLDER@RELEASE."""
    folder, _, release = str(place).rpartition("@")
    if folder and not place.exists():
        if not (file := Path(folder, RELEASES, f"{release}.duckdb")).is_file():
            raise InputError(f"{folder} keeps no release {release!r}. `sepsimart releases --out {folder}` lists them.")
        return file
    if not place.exists():
        raise InputError(f"{place}: there is no such folder. Give a study's folder, or FOLDER@RELEASE.")
    return place if place.is_file() else place / WAREHOUSE


def differing_settings(sides: Sequence[Side]) -> dict[str, list[str]]:
    # The name is shown anyway, and `conversions` only repeats `display_units`.
    return changed_settings([side.settings | {"name": None, "conversions": None} for side in sides])


def pairings(sides: Sequence[Side]) -> list[Pairing]:
    return [_pairing(sides[0], later) for later in sides[1:]]


def all_tests(found: Sequence[Pairing]) -> pd.DataFrame:
    """`number` is the later release's place among the sides."""
    return with_holm(stack(pairing.tests.assign(number=number) for number, pairing in enumerate(found, start=1)))


def _pairing(first: Side, later: Side) -> Pairing:
    ids = _same_stays(first, later)
    if ids.empty:
        return Pairing("no stay is shown to be in both, so nothing is paired")

    def as_in_first(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(stay_id=rows["stay_id"].map(ids)).dropna(subset="stay_id")

    # The stays that only the later release has are kept under ids of their own, since they count towards its size.
    renamed = later.stays.assign(stay_id=later.stays["stay_id"].map(ids).fillna("\0" + later.stays["stay_id"]))
    stays = shared_stays(first.stays, renamed)
    shared, n_differing = f"{len(ids):,} stays are in both", int((~stays["agrees"]).sum())
    n_rarer = min((stays["outcome"] == outcome).sum() for outcome in (0, 1))
    if n_differing and (_outcome(first) != _outcome(later) or n_differing > MAX_CORRECTED_SHARE * n_rarer):
        return Pairing(f"{shared}, but {n_differing:,} have another outcome, so nothing is paired")
    if n_differing:
        shared += f", of which {n_differing:,} have another outcome now and are left out"
    predictions = first.predictions
    if later.validation not in {*predictions["validation"]}:  # as when one fits, and the other has a frozen model
        predictions = predictions[predictions["validation"] == first.validation].assign(validation=later.validation)
        if first.validation and later.validation:
            shared += f"; its {later.validation} scores are tested against the first's {first.validation} scores"
    min_events = min(side.settings["gates"]["min_events"] for side in (first, later))
    tests = paired_tests(stays[stays["agrees"]], predictions, as_in_first(later.predictions), min_events)
    folds = first.folds.merge(as_in_first(later.folds), on="stay_id")
    if (folds["fold_x"] != folds["fold_y"]).any():
        fitted = later.metrics["scorer"][later.metrics["is_fitted"]]
        tests = _untested(tests, (tests["validation"] == "cv") & tests["scorer"].isin(fitted))
    return Pairing(shared, tests.sort_values(SCORED))


def _untested(tests: pd.DataFrame, is_on_other_folds: "pd.Series[bool]") -> pd.DataFrame:
    """Keeps those rows' differences, and drops their intervals and p-values.

    DeLong's variance leaves out the noise of drawing the folds, which one draw on each side cannot measure.
    """
    rows = is_on_other_folds & tests["p_value"].notna()
    tests = tests.assign(note=tests["note"].astype(object).mask(rows, OTHER_FOLDS))
    return tests.assign(**{name: tests[name].mask(rows) for name in ("ci_low", "ci_high", "z", "p_value")})


def _outcome(side: Side) -> dict[str, Any]:
    return {key: value for key, value in (side.settings["outcome"] or {}).items() if value and key != "as_of"}


def _same_stays(first: Side, later: Side) -> "pd.Series[str]":
    """Maps each stay's id in the later release to its id in the first.

    Equal ids prove nothing, since two hospitals may both count from 1. So the values must bear them out, unless both
    releases read the very same files. Stays without equal ids are paired only by values that no other stay has.
    """
    before, after = first.fingerprints, later.fingerprints
    values = [name for name in before.columns.intersection(after.columns) if name.startswith(VALUE_PREFIX)]
    if not values and first.about["input_digest"] != later.about["input_digest"]:
        return pd.Series(dtype=object)
    rows = link(before, after)
    before, after = (
        side.assign(is_unique=~side.duplicated(values, keep=False) if values else False) for side in (before, after)
    )
    before, after = before.iloc[rows[rows >= 0]].reset_index(), after[rows >= 0].reset_index()
    is_same = (before["stay"] == after["stay"]) | (before["is_unique"] & after["is_unique"])
    return before["stay_id"].set_axis(after["stay_id"])[is_same.to_numpy()]
