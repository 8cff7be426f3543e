"""The markers' values from the readings so far, of which the hourly index is made."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sepsimart.python_assets.analyses.course.so_far import at_their_pace, markers_so_far
from sepsimart.python_assets.inputs.readings import Readings
from sepsimart.python_assets.scorers.index.model import fit_index
from sepsimart.python_assets.study.settings import IndexSettings
from tests.support.courses import MARKERS, course_cohort, course_stays
from tests.support.studies import staged, write_study

TAKES = ("worst", "first", "last", "median", "mean", "sum", "change")
STAYS, READINGS = course_stays(40)
COHORT = course_cohort(STAYS, READINGS)
INDEX = fit_index(COHORT.markers.to_numpy(), COHORT.outcome, COHORT.panel, IndexSettings())


def so_far(readings, take, hours):
    panel = tuple(replace(marker, take=take) for marker in COHORT.panel)
    cohort = replace(COHORT, panel=panel, readings=Readings(readings.groupby("variable"), len(STAYS), 0))
    return list(markers_so_far(cohort, hours))


@pytest.mark.parametrize(
    ("take", "expected"),
    [
        ("worst", [2, 5, 5]),
        ("first", [2, 2, 2]),
        ("last", [2, 3, 1]),
        ("median", [2, 3, 2.5]),
        ("mean", [2, 10 / 3, 2.75]),
        ("sum", [2, 10, 11]),
        ("change", [np.nan, 1, -1]),
    ],
)
def test_a_reading_counts_from_the_next_whole_hour(take, expected):
    readings = pd.DataFrame({"position": 7, "variable": "lactate", "hours": [1, 2.5, 2.5, 3], "value": [2.0, 5, 3, 1]})
    found = [markers.loc[7, "lactate"] for markers in so_far(readings, take, [1, 2, 3, 4])]
    np.testing.assert_allclose(found, [np.nan, *expected])


def test_a_sum_so_far_is_scaled_to_the_whole_window():
    markers = pd.DataFrame({"urine": [500.0], "lactate": [2.0]})
    assert at_their_pace(markers, ["urine"], 6, (-6, 42)).loc[0].tolist() == [2000, 2]
    assert at_their_pace(markers, ["urine"], 42, (-6, 42)).equals(markers)


@given(st.sampled_from(TAKES), st.integers(1, 11), st.integers(0, 1000))
def test_later_readings_never_change_the_index(take, hour, seed):
    rng, is_later = np.random.default_rng(seed), READINGS["hours"] >= hour
    changed = READINGS.assign(value=READINGS["value"] * np.where(is_later, rng.uniform(0.5, 2, len(READINGS)), 1))
    changed = changed[~is_later | (rng.random(len(READINGS)) < 0.5)]
    before, after = (so_far(readings, take, [*range(1, hour + 1), 12]) for readings in (READINGS, changed))
    for one, other in zip(before[:-1], after[:-1], strict=True):
        np.testing.assert_array_equal(one, other)
    np.testing.assert_array_equal(INDEX.bei(before[-2].to_numpy()), INDEX.bei(after[-2].to_numpy()))
    assert take == "first" or not before[-1].equals(after[-1])


def test_at_the_windows_end_every_take_gives_what_sql_published(tmp_path):
    """The values and times are coarse, so that many readings tie."""
    stays = STAYS.assign(id=STAYS.index, died=STAYS["outcome"].astype(int), gcs=15 - STAYS.index % 5)
    readings = READINGS.assign(
        id=READINGS["position"], hours=READINGS["hours"] // 4, value=READINGS["value"].round() + 1
    )
    markers = {name: {"codes": [name]} for name in MARKERS} | {"gcs": {"column": "gcs"}}
    markers["lactate"]["unit"] = "mmol/L"
    markers |= {f"lactate_{take}": {"of": "lactate", "take": take} for take in TAKES[1:]}
    measurements = {"code": "variable", "value": "value", "hours": "hours", "count_repeats": True}
    keys = {"markers": markers, "measurements": measurements, "analyses": ["course"]}
    with staged(write_study(tmp_path, stays, readings.sample(frac=0.6, random_state=0), **keys)) as database:
        [found] = markers_so_far(database.cohort, [24])
        pd.testing.assert_frame_equal(found, database.cohort.markers, rtol=0, atol=1e-12)
    assert found.notna().any().all()
