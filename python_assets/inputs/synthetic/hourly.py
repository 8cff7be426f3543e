"""A synthetic intensive care cohort with hourly readings. No real patient is in it, and its numbers prove nothing."""

from datetime import datetime
from typing import NamedTuple

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Floats

N_STAYS = 800
ADMISSIONS_PER_DAY = 6
LAST_ADMISSION = datetime(2025, 6, 30, 6)
CHARTED_HOURS = 48
FOLLOWED_HOURS = 24 * 21
READMITTED_SHARE = 0.05


class Charting(NamedTuple):
    """How a marker follows the hidden severity of its organ, and how it is recorded."""

    organ: int
    every_hours: int
    in_health: float
    per_severity: float
    """This and `noise` are changes of the logarithm."""
    noise: float
    limits: tuple[float, float]
    decimals: int
    never_measured: float = 0


CIRCULATION, BRAIN, KIDNEYS, LUNGS, UNRELATED = range(5)
CHARTING = {
    "heart_rate": Charting(CIRCULATION, 1, 86, 0.1, 0.07, (35, 190), 0),
    "map": Charting(CIRCULATION, 1, 79, -0.08, 0.07, (30, 140), 0),
    "resp_rate": Charting(LUNGS, 2, 18, 0.15, 0.13, (6, 55), 0),
    "gcs": Charting(BRAIN, 4, 14, -0.22, 0.08, (3, 15), 0),
    "lactate": Charting(CIRCULATION, 6, 1.6, 0.42, 0.18, (0.3, 25), 1, never_measured=0.15),
    "creatinine": Charting(KIDNEYS, 12, 95, 0.35, 0.08, (25, 1200), 0, never_measured=0.02),
    "sodium": Charting(UNRELATED, 12, 139, 0.02, 0.01, (115, 165), 0, never_measured=0.02),
}


def hourly_cohort(
    n_stays: int = N_STAYS, seed: int = 1, exported: datetime = LAST_ADMISSION
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The stays and their readings, as far as they were known when they were `exported`."""
    rng = np.random.default_rng(seed)
    hours_ago = np.sort(rng.uniform(0, 24 * n_stays / ADMISSIONS_PER_DAY, n_stays))[::-1]
    admitted = (LAST_ADMISSION - pd.to_timedelta(hours_ago, "h")).floor("min")
    age = rng.normal(66, 15, n_stays).clip(18, 97).round()
    severity = _severity(rng, n_stays)
    frailty, recovery = 0.025 * (age[:, None] - 66), np.arange(FOLLOWED_HOURS) / 200
    hours_to_death = _first_hour(rng, np.exp(-8.9 + 1.8 * severity + frailty - recovery))
    hours_to_discharge = 12 + _first_hour(rng, np.exp(-4.8 - 0.5 * severity)).clip(max=FOLLOWED_HOURS)
    length = np.minimum(hours_to_death, hours_to_discharge)
    ended = (admitted + pd.to_timedelta(length, "h")).ceil("min")
    stays = pd.DataFrame(
        {
            "stay_id": [f"synthetic-{number:04d}" for number in range(1, n_stays + 1)],
            "patient_id": [f"person-{number:04d}" for number in range(1, n_stays + 1)],
            "age": age.astype(int),
            "sex": np.where(rng.random(n_stays) < 0.56, "male", "female"),
            "admission_sofa": (5 + 2.5 * severity[:, 0] + rng.normal(0, 1.8, n_stays)).clip(0, 24).round().astype(int),
            "admitted": admitted,
            "last_seen": ended,
            "status": np.where(hours_to_death < hours_to_discharge, "died", "discharged"),
        }
    )
    _readmit(rng, stays)
    readings = _readings(rng, severity)
    stay = readings.pop("stay").to_numpy()
    readings.insert(0, "stay_id", stays["stay_id"].to_numpy()[stay])
    stays.loc[ended > exported, ["last_seen", "status"]] = exported, "in hospital"
    hours_seen = (stays["last_seen"].to_numpy() - stays["admitted"].to_numpy()) / np.timedelta64(1, "h")
    return stays[stays["admitted"] < exported], readings[readings["hours"] < hours_seen[stay]]


def _severity(rng: np.random.Generator, n_stays: int) -> Floats:
    """By stay and hour. Most stays settle, and some turn for the worse at an hour of their own."""
    hour = np.arange(FOLLOWED_HOURS)
    on_arrival, settled = rng.normal(0.6, 0.8, (n_stays, 1)), rng.normal(-0.2, 0.5, (n_stays, 1))
    worsening = (rng.random((n_stays, 1)) < 0.25) * rng.gamma(6, 0.33, (n_stays, 1))
    turn = rng.uniform(0, 44, (n_stays, 1))
    course = settled + 0.6 * on_arrival + (0.4 * on_arrival - settled) * np.exp(-hour / 20)
    return np.asarray(course + worsening * (1 + np.tanh((hour - turn) / 10)) / 2)


def _first_hour(rng: np.random.Generator, hazards: Floats) -> Floats:
    """When something with these hourly hazards happens to each stay; infinite if it never does."""
    has_happened = hazards.cumsum(axis=1) > rng.exponential(size=(len(hazards), 1))
    return np.where(has_happened[:, -1], has_happened.argmax(axis=1) + rng.random(len(hazards)), np.inf)


def _readmit(rng: np.random.Generator, stays: pd.DataFrame) -> None:
    """Give a few stays the patient of an earlier one, who was of the same age and sex and had gone home."""
    has_gone_home = stays["status"] == "discharged"
    for later in stays[rng.random(len(stays)) < READMITTED_SHARE].itertuples():
        is_alike = (stays["age"] == later.age) & (stays["sex"] == later.sex)
        for earlier in stays.index[has_gone_home & is_alike & (stays["last_seen"] < later.admitted)][:1]:
            stays.at[later.Index, "patient_id"] = stays.at[earlier, "patient_id"]
            has_gone_home[earlier] = False


def _readings(rng: np.random.Generator, severity: Floats) -> pd.DataFrame:
    n_stays, frames = len(severity), []
    organs = severity[:, :CHARTED_HOURS] * (np.arange(UNRELATED + 1) != UNRELATED)[:, None, None]
    organs += rng.normal(0, 0.7, (len(organs), n_stays, 1)) + rng.normal(0, 0.08, organs.shape).cumsum(axis=2)
    for marker, charting in CHARTING.items():
        rounds = np.arange(0, CHARTED_HOURS, charting.every_hours)
        hours = rounds + rng.integers(20 * min(charting.every_hours, 3), size=(n_stays, len(rounds))) / 20
        stay = np.indices(hours.shape)[0]
        noise = charting.noise * (rng.standard_normal(hours.shape) + rng.standard_normal((n_stays, 1)))
        change = charting.per_severity * organs[charting.organ, stay, hours.astype(int)] + noise
        values = (charting.in_health * np.exp(change)).clip(*charting.limits).round(charting.decimals)
        taken = (rng.random(hours.shape) < 0.9) & (rng.random((n_stays, 1)) >= charting.never_measured)
        columns = {"stay": stay[taken], "hours": hours[taken].round(2), "marker": marker, "value": values[taken]}
        frames.append(pd.DataFrame(columns))
    return pd.concat(frames).sort_values(["stay", "hours"], kind="stable")
