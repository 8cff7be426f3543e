"""Times and values that Parquet stores as numbers or timestamps give what the same give as text."""

from contextlib import ExitStack

import numpy as np
import pandas as pd
import pytest

from tests.support.studies import plain_stays, staged, write_study

ZERO = "2021-03-27 08:15:20.25"
# The window's two ends, midnight, the hour that spring skips in Berlin, other centuries, and no time.
MOMENTS = pd.to_datetime(
    [
        *(ZERO, "2021-03-27 08:15:20.249999", "2021-03-28 08:15:20.25", "2021-03-28 08:15:20.249999"),
        *("2021-03-28", "2021-03-28 01:59", "2021-03-28 03:00", "1969-12-31 23:59:59.5", "1900-01-01 10:00", None),
    ],
    format="ISO8601",
).to_series(index=range(10))
NUMBERS = pd.Series([0, -0.25, 1.9, 1 / 3, 23.999999, 24, 1e-5, 2000.5, np.inf, np.nan])
CASES = {
    "hours": ("hours", NUMBERS, {}, 8),
    "32-bit days": ("days", NUMBERS.astype("float32"), {}, 8),
    "whole minutes": ("minutes", pd.Series([0, -5, 7, 1439, 1440, 7, 20_000, None], dtype="Int64"), {}, 7),
    "timestamps": ("time", MOMENTS, {}, 7),
    "with a clock change": ("time", MOMENTS.dt.as_unit("us"), {"timezone": "Europe/Berlin"}, 7),
    "UTC against local time": ("time", MOMENTS.dt.tz_localize("UTC"), {"timezone": "Europe/Berlin"}, 7),
    "UTC against no zone": ("time", MOMENTS.dt.tz_localize("UTC"), {}, 7),
    "dates at midnight": ("time", MOMENTS.dt.normalize(), {}, 0),
}


@pytest.mark.parametrize(("key", "times", "of_stays", "n_typed"), CASES.values(), ids=CASES)
def test_stored_times_give_what_text_gives(tmp_path, key, times, of_stays, n_typed):
    stays = plain_stays().assign(admitted=[ZERO, None] * 40)
    readings = pd.DataFrame({"when": times, "value": np.arange(len(times)) + 60.5}).assign(code="hr")
    # With a time zero, without one, and of no stay. Each reading is there twice.
    readings = pd.concat([readings.assign(id=stay) for stay in ("stay00000", "stay00001", "other")] * 2)
    readings.to_parquet(tmp_path / "readings.parquet", index=False)
    keys = {
        "stays": {"time_zero": "admitted", **of_stays},
        "markers": {"heart_rate": {"codes": ["hr"], "take": "mean"}},
    }
    mapping = {"code": "code", "value": "value", key: "when"}
    with ExitStack() as building:
        typed, text = (
            building.enter_context(
                staged(write_study(tmp_path / name, stays, readings, measurements=mapping | more, **keys))
            )
            for name, more in {"typed": {"path": "../readings.parquet"}, "text": {}}.items()
        )
        assert typed.query("select count(coalesce(elapsed, day_number)) from raw_readings").iloc[0, 0] == 6 * n_typed
        for query in (
            # A text file counts its header as a row, and pandas writes fractions of a second with their zeros.
            """
            select * exclude (row_number, raw_value), try_cast(raw_value as timestamptz)::text, raw_value is null
            from stg_files__readings where source = 'measurements' order by row_number
            """,
            "from row_accounting order by all",
            "from marker_values order by all",
            "from stg_far_readings",
        ):
            pd.testing.assert_frame_equal(typed.query(query), text.query(query), check_exact=True)


# In Fahrenheit: the range's two ends and their neighbours, three decimals, the stand-ins themselves, and no value.
TEMPERATURES = pd.Series(
    [98.6, 77, 76.999, 113, 113.001, 100 + 1 / 3, 99.125, 0, 0.5, 2, 2.5, -999, 3e9, np.inf, np.nan]
)
VALUES = {
    "doubles": (TEMPERATURES, {}, {}, 12),
    "32-bit floats": (TEMPERATURES.astype("float32"), {}, {}, 12),
    "integers": (pd.Series([98, 0, 2, 113, 114, None], dtype="Int64"), {}, {}, 5),
    "a mean, which drops repeats": (TEMPERATURES, {}, {"take": "mean"}, 12),
    "a code for missing": (TEMPERATURES, {"missing": [-999, 2]}, {}, 0),
    "a word for missing": (TEMPERATURES, {"missing": ["none"]}, {}, 12),
    "a column per marker": (TEMPERATURES, {"code": None, "value": None, "unit": None}, {"codes": ["value"]}, 12),
}


@pytest.mark.parametrize(("values", "mapping", "marker", "n_typed"), VALUES.values(), ids=VALUES)
def test_stored_numbers_give_what_text_gives(tmp_path, values, mapping, marker, n_typed):
    readings = pd.DataFrame({"value": values, "id": "stay00000", "code": "t", "hours": 1})
    readings = pd.concat([readings.assign(unit=unit) for unit in ("", "F", "C", "kg")])
    readings.to_parquet(tmp_path / "readings.parquet", index=False)
    mapping = {"code": "code", "value": "value", "unit": "unit", "hours": "hours"} | mapping
    markers = {"temperature": {"codes": ["t"], "unit": "F"} | marker}
    with ExitStack() as building:
        typed, text = (
            building.enter_context(
                staged(
                    write_study(tmp_path / name, plain_stays(), readings, measurements=mapping | more, markers=markers)
                )
            )
            for name, more in {"typed": {"path": "../readings.parquet"}, "text": {}}.items()
        )
        assert typed.query("select count(number) from raw_readings").iloc[0, 0] == 4 * n_typed
        for query in (
            """
            select * exclude (row_number, raw_value), try_cast(raw_value as float)
            from stg_files__readings where source = 'measurements' and status <> 'missing' order by row_number
            """,
            "from row_accounting order by all",
            "from marker_values order by all",
        ):
            pd.testing.assert_frame_equal(typed.query(query), text.query(query), check_exact=True)


def test_stored_numbers_suggest_the_unit_that_they_fit(tmp_path):
    readings = pd.DataFrame({"value": [97.7, 98.6, 101.3], "id": "stay00000", "code": "t", "hours": 1})
    readings.to_parquet(tmp_path / "readings.parquet", index=False)
    mapping = {"path": "readings.parquet", "code": "code", "value": "value", "hours": "hours"}
    markers = {"temperature": {"codes": ["t"], "unit": "C"}}
    with staged(write_study(tmp_path, plain_stays(), readings, measurements=mapping, markers=markers)) as database:
        assert [unit[-1] for unit in database.read("int_fitting_units")["unit"]] == ["F"]
        assert set(database.read("input_issues")["raw_value"]) == {"97.7", "98.6", "101.3"}
