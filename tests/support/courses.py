"""Synthetic cohorts with readings, in memory, for tests of the course score."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit

from sepsimart.python_assets.inputs.readings import Readings
from tests.support.cohorts import cohort_of

WINDOW = (0, 12)
MARKERS = ("heart_rate", "lactate", "sodium")


def course_stays(n_stays, seed=0, *, signal=1.0, repeats=1):
    """Stays and their readings. The sicker a patient, the faster lactate rises; each has `repeats` stays alike."""
    rng = np.random.default_rng(seed)
    patient = np.arange(n_stays) // repeats
    sickness, luck, age = rng.normal(size=(3, n_stays))[:, patient]
    stays = pd.DataFrame(
        {
            "patient": patient,
            "outcome": 1.0 * (luck + 1.5 * signal * sickness > 1),
            "age": (65 + 10 * age).round(),
            "unit": np.array(["medical", "surgical"], dtype=object)[patient % 2],
        }
    )
    position = np.repeat(np.arange(n_stays), 6)
    frames = []
    for marker, (usual, spread, rise) in zip(MARKERS, [(90, 15, 0.5), (2, 1, 1), (140, 4, 0)], strict=True):
        hours = rng.uniform(*WINDOW, len(position)).round(1) % WINDOW[1]
        level = rng.normal(size=n_stays)[patient][position] / 2 + rise * sickness[position] * hours / WINDOW[1]
        value = usual + spread * (4 * expit(level + rng.normal(size=len(position)) / 3) - 2)
        frames.append(pd.DataFrame({"position": position, "variable": marker, "hours": hours, "value": value}))
    return stays, pd.concat(frames, ignore_index=True)


def course_cohort(stays, readings):
    """Every stay is at risk for the whole window, unless `stays` has `last_hour`, `end_hours` and `ending`."""
    worst = readings.pivot_table("value", "position", "variable", "max").reindex(index=stays.index, columns=MARKERS)
    cohort = cohort_of(worst, stays["outcome"], patients=stays["patient"], covariates=stays[["age", "unit"]])
    ending = np.where(stays["outcome"] == 1, "event", "competing")
    followed = {"last_hour": WINDOW[1], "end_hours": np.nan, "ending": ending, "early_outcome": np.nan}
    untimed = [
        (name, pd.DataFrame({"position": stays.index, "hours": np.nan, "value": stays[name]}))
        for name in ("age", "unit")
    ]
    return replace(
        cohort,
        stays=cohort.stays.assign(**{name: stays.get(name, default) for name, default in followed.items()}),
        sets=cohort.sets.assign(course=True),
        readings=Readings([*readings.groupby("variable"), *untimed], len(stays), WINDOW[0]),
    )
