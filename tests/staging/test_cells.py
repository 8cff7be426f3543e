"""What a cell's text becomes. One small cohort holds every case, a case per row, and is staged once."""

# ruff: noqa: RUF001 (the odd characters are what is tested)

import numpy as np
import pandas as pd
import pytest

from sepsimart.python_assets.study.catalogue import catalogue, read_seed, units_of
from tests.support.studies import staged, write_study

MARKERS = {
    "lactate": {"column": "lactate", "unit": "mmol/L", "missing": ["-9"]},
    "platelets": {"column": "platelets", "unit": "10^9/L"},
    "ph": {"column": "ph"},
    "fio2": {"column": "fio2", "unit": "fraction"},
    "gcs": {"column": "gcs"},
    "temperature": {"column": "temperature", "unit": "°F"},
    "map": {"column": "map"},
    "heart_rate": {"column": "heart_rate", "range": [0, 300]},
    "il6": {"column": "il6", "unit": "pg/mL"},
    "base_excess": {"column": "base_excess", "direction": "low_is_bad"},
    "sbp": {"column": "sbp"},
    "dbp": {"column": "dbp"},
    "spo2": {"column": "spo2"},
    "eyes": {"column": "eyes", "direction": "low_is_bad"},
}
READ = [
    ("lactate", "2.5", 2.5, None),
    ("lactate", "\u00a02.5 ", 2.5, None),
    ("base_excess", "1\u00a0234.5", 1234.5, None),
    ("base_excess", "1\u202f234.5", 1234.5, None),
    ("lactate", "2,5", 2.5, None),
    ("lactate", ".5", 0.5, None),
    ("lactate", "2.5e0", 2.5, None),
    ("lactate", "<0.5", 0.5, "<"),
    ("lactate", "≤5", 5, "<="),
    ("lactate", ">= 15", 15, ">="),
    ("lactate", "2.5 mmol/L", 2.5, None),
    ("lactate", "18.016 MG/DL", 2, None),
    ("lactate", "2.5 H", 2.5, None),
    ("lactate", "12HH", 12, None),
    ("lactate", ">15 (H)", 15, ">"),
    ("lactate", "18.016 mg/dL High", 2, None),
    ("lactate", "2.5 mmol / L", 2.5, None),
    ("platelets", "40 L*", 40, None),
    ("platelets", "40↓", 40, None),
    ("lactate", "0.1", 0.1, None),
    ("lactate", "40", 40, None),
    ("platelets", "> 1000", 1000, ">"),
    ("platelets", "1,250", 1250, None),
    ("platelets", "1 250", 1250, None),
    ("platelets", "1'250.5", 1250.5, None),
    ("platelets", "250 G/L", 250, None),
    ("il6", "2,5", 2.5, None),
    ("il6", "12.345", 12.345, None),  # one stray comma does not make this column's points group thousands
    ("ph", "7.459", 7.459, None),
    ("fio2", "40%", 0.4, None),
    ("fio2", "21 %", 0.21, None),
    ("temperature", "113", 45, None),
    ("heart_rate", "0", 0, None),
    ("base_excess", "−3.5", -3.5, None),
    ("age", "> 89", 89, ">"),
    ("age", "90+", 90, ">="),
    ("age", "54 years", 54, None),
    ("age", "90 or older", 90, ">="),
    ("age", "85 years and over", 85, ">="),
    ("lactate", "GREATER THAN 20", 20, ">"),
    ("lactate", "above 20 mmol/L", 20, ">"),
    ("lactate", "Less than 0.5", 0.5, "<"),
    ("lactate", "below .5", 0.5, "<"),
    ("lactate", "less than or equal to 0.5", 0.5, "<="),
    ("lactate", "not more than 2", 2, "<="),
    ("lactate", "at least 15", 15, ">="),
    ("lactate", "> or = 15", 15, ">="),
    ("lactate", "=<1", 1, "<="),
    ("lactate", "< = 1", 1, "<="),
    ("lactate", "LESS_THAN 1", 1, "<"),
    ("lactate", "less then 1", 1, "<"),
    ("lactate", "&lt;1", 1, "<"),
    ("lactate", "GE 15", 15, ">="),
    ("lactate", "> than 15", 15, ">"),
    ("lactate", "in excess of 15", 15, ">"),
    ("lactate", "greater than or = 15", 15, ">="),
    ("base_excess", "<-30", -30, "<"),
    ("age", "89+ years", 89, ">="),
    ("age", "90 plus", 90, ">="),
    ("sbp", "BP 96/52", 96, None),
    ("sbp", "70/palp", 70, None),
    ("gcs", "GCS 8", 8, None),
    ("gcs", "E-4 V-5 M-6", 15, None),
    ("lactate", "= 1.5", 1.5, None),
    ("lactate", "2.4*", 2.4, None),
    ("lactate", "*2.4", 2.4, None),
    ("lactate", "6.3 (!)", 6.3, None),
    ("lactate", "4.8* mmol/L", 4.8, None),
    ("lactate", "18.016 H mg/dL", 2, None),
    ("lactate", "12*H", 12, None),
    ("lactate", "２．４", 2.4, None),
    ("lactate", "＞１２", 12, ">"),
    ("lactate", "٢٫٤", 2.4, None),
    ("platelets", "250 10*3/uL", 250, None),
    ("sbp", "96/52", 96, None),
    ("dbp", "96 / 52 mmHg", 52, None),
    ("map", "120/80 (93)", 93, None),
    ("gcs", "E4V4M6", 14, None),
    ("gcs", "e3 m5 v2", 10, None),
    ("gcs", "9 (E2, V3, M4)", 9, None),
    ("gcs", "E1V1M1 = 3", 3, None),
    ("gcs", "4-5-6", 15, None),
    ("gcs", "13/15", 13, None),
    ("eyes", "4 Spontaneously", 4, None),
    ("eyes", "3 - To voice", 3, None),
    ("eyes", "1=None", 1, None),
    ("spo2", "97%", 97, None),
    ("risk", "35%", 0.35, None),
    ("risk", "0.2", 0.2, None),
    ("ejection", "55%", 55, None),
]
MISSING = ["", "NA", "n/a", "NaN", "null", ".", "-", "#N/A", "999", "999.0", "-9"]
SET_ASIDE = [
    ("lactate", "haemolysed", "not_assessable"),
    ("lactate", "QNS", "not_assessable"),
    ("lactate", "02-May", "unreadable"),
    ("lactate", "#DIV/0!", "unreadable"),
    ("lactate", "inf", "unreadable"),
    ("lactate", "1e999", "unreadable"),
    ("lactate", "1_0", "unreadable"),
    ("lactate", "2.5.1", "unreadable"),
    ("lactate", "2-3", "unreadable"),
    ("lactate", "2.5 mmHg", "unreadable"),
    ("lactate", "0x10", "unreadable"),
    ("lactate", "H", "unreadable"),
    ("fio2", "1 L", "unreadable"),  # litres of oxygen
    ("base_excess", "2 L", "unreadable"),  # outside the catalogue, it could be a unit
    ("age", "36 h", "unreadable"),
    ("lactate", "-1", "implausible"),
    ("lactate", "9999", "implausible"),
    ("ph", "735", "implausible"),
    ("map", "0", "implausible"),
    ("gcs", "3T", "verbal_not_assessable"),
    ("gcs", "10 T", "verbal_not_assessable"),
    ("gcs", "E4VTM6", "verbal_not_assessable"),
    ("gcs", "E2 V1t M4", "verbal_not_assessable"),
    ("gcs", "E5V4M6", "unreadable"),
    ("gcs", "E4E4M6", "unreadable"),
    ("gcs", "15 (E4V4M6)", "unreadable"),
    ("eyes", "1 ET/Trach", "not_assessable"),
    ("sbp", "52/96", "unreadable"),
    ("map", "120/80", "unreadable"),
    ("lactate", "96/52", "unreadable"),
    ("lactate", "2*3", "unreadable"),
    ("lactate", "2²", "unreadable"),
    ("lactate", "less than", "unreadable"),
    ("lactate", "4 samples", "unreadable"),
    ("base_excess", "5%", "unreadable"),  # its other cells are no shares of 1
]
CELLS = [case[:2] for case in (*READ, *SET_ASIDE)] + [("lactate", text) for text in MISSING]


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    stays = pd.DataFrame({"id": f"{column}:{text}:", "died": 0, column: text} for column, text in CELLS)
    # Enough plain decimals that the file as a whole is one of decimal points.
    padding = pd.DataFrame({"id": range(30), "died": 0, "lactate": "1.5"})
    study = write_study(
        tmp_path_factory.mktemp("cells"),
        pd.concat([stays, padding]),
        markers=MARKERS,
        covariates={
            "age": {"column": "age"},
            "risk": {"column": "risk"},
            "ejection": {"column": "ejection", "range": [5, 90]},
        },
        stays={"missing": ["999"]},
    )
    with staged(study) as build:
        values = build.query("from marker_values union all by name from covariate_values")
        return values.set_index("stay_id"), build.read("input_issues").set_index("stay_id"), build.read("stays")


@pytest.mark.parametrize(("column", "text", "value", "qualifier"), READ)
def test_a_number_as_people_type_it(tables, column, text, value, qualifier):
    row = tables[0].loc[f"{column}:{text}:"]
    assert row["value"] == value
    assert (None if pd.isna(row["qualifier"]) else row["qualifier"]) == qualifier


@pytest.mark.parametrize("text", MISSING)
def test_a_missing_value_is_no_issue(tables, text):
    values, issues, stays = tables
    stay = f"lactate:{text}:"
    assert stay in set(stays["stay_id"])
    assert stay not in values.index
    assert stay not in issues.index


@pytest.mark.parametrize(("column", "text", "reason"), SET_ASIDE)
def test_a_bad_cell_is_listed_and_its_row_stays(tables, column, text, reason):
    values, issues, stays = tables
    stay = f"{column}:{text}:"
    assert issues.loc[stay, ["field", "raw_value", "reason"]].tolist() == [column, text, reason]
    assert issues.loc[stay, "row_number"] == CELLS.index((column, text)) + 2
    assert stay not in values.index
    assert stay in set(stays["stay_id"])


@pytest.mark.parametrize(
    ("cells", "decimal", "expected"),
    [
        (["1.250", "210,5", "1.250,5", "0,5"], None, [1250, 210.5, 1250.5, 0.5]),
        (["1,250", "210", "300"], "comma", [1.25, 210, 300]),
    ],
)
def test_decimal_commas_are_settled_by_the_file_or_the_study(tmp_path, cells, decimal, expected):
    stays = pd.DataFrame({"id": range(len(cells)), "died": 0, "x": cells})
    markers = {"x": {"column": "x", "direction": "high_is_bad"}}
    with staged(write_study(tmp_path, stays, markers=markers, stays={"decimal": decimal})) as build:
        assert build.query("select value from marker_values order by stay_id")["value"].tolist() == expected


def _spelled(number, decimals, mark, grouped):
    text = f"{number:,.{decimals}f}" if grouped else f"{number:.{decimals}f}"
    return text if mark == "." else text.translate(str.maketrans(",.", ".,"))


@pytest.mark.parametrize("mark", [".", ","])
def test_any_number_survives_being_written(tmp_path, mark):
    rng = np.random.default_rng(1)
    decimals = rng.integers(0, 7, 3000)
    numbers = [
        round(float(x), int(d))
        for x, d in zip(rng.normal(size=3000) * 10 ** rng.uniform(-2, 7, 3000), decimals, strict=True)
    ]
    bounds = rng.choice(["", "<", "> ", "<=", " "], 3000)
    cells = [
        f"{b}{_spelled(x, d, mark, rng.random() < 0.5)}" for b, x, d in zip(bounds, numbers, decimals, strict=True)
    ]
    junk = ["".join(rng.choice(list("0123456789.,e+-<> x%/"), 4)) + "#" for _ in range(1000)]
    stays = pd.DataFrame({"id": range(4000), "died": 0, "x": cells + junk})
    with staged(write_study(tmp_path, stays, markers={"x": {"column": "x", "direction": "high_is_bad"}})) as build:
        read = build.query("select value, coalesce(qualifier, '') as bound from marker_values order by stay_id::int")
        assert read["value"].tolist() == numbers
        assert read["bound"].tolist() == [bound.strip() for bound in bounds]
        assert build.count("input_issues") == len(junk)


def test_any_amount_in_any_unit_and_spelling_converts_back(tmp_path):
    rng = np.random.default_rng(2)
    rows = [
        (marker.name, amount, amount * unit.divide_by / unit.multiply_by + unit.subtract_first, spelling.upper())
        for marker in catalogue().values()
        for unit in units_of(marker.name)
        for spelling in (
            unit.name,
            *(row["spelling"] for row in read_seed("unit_spellings") if row["unit"] == unit.name),
        )
        for amount in rng.uniform(*marker.plausible, 3)
    ]
    readings = pd.DataFrame(rows, columns=["code", "amount", "value", "unit"]).assign(id=range(len(rows)), hours=1)
    study = write_study(
        tmp_path,
        readings[["id"]].assign(died=0),
        readings,
        markers={name: {"codes": [name]} for name in catalogue()},
        measurements={"code": "code", "value": "value", "unit": "unit", "hours": "hours"},
    )
    with staged(study) as build:
        converted = build.query("select value from marker_values order by stay_id::int")["value"]
    np.testing.assert_allclose(converted, readings["amount"], rtol=1e-10)
