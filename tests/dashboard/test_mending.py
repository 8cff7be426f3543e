"""The rows, values and limits of what was set aside, which only the app shows."""

import json

import pandas as pd
import pytest

from sepsimart.dashboard.sections import mending
from sepsimart.dashboard.sections.pages import pages
from sepsimart.expectations.cohort_checks import DRAWS_HAVE_ONE_RESULT
from sepsimart.expectations.gate import Gate
from sepsimart.python_assets.display.blocks import Choices
from tests.dashboard.releases import altered, opened, page, shareable_form, words
from tests.support.studies import plain_stays, staged, write_study


@pytest.mark.parametrize(
    ("field", "reason", "accepted"),
    [
        ("urea", "implausible", "0.8403 to 336.1 mg/dL BUN"),
        ("urea", "unknown_unit", "mmol/L, mg/dL BUN, mg/dL urea"),
        ("temperature", "implausible", "77 to 113 °F"),
        ("age", "implausible", "0 to 120"),
        ("sex", "unknown_level", "f, m"),
        ("stays.id", "duplicate", "–"),
    ],
)
def test_a_limit_is_in_the_unit_of_the_file(demo_out, field, reason, accepted):
    cell = {"file": "/data/in/a.csv", "row_number": 1234, "raw_value": "0", "unknown_unit": None, "description": ""}
    with opened(demo_out) as release:
        markers = release.settings["markers"]
        markers["urea"]["unit"], markers["temperature"] = "mg/dL BUN", markers["map"] | {"unit": "F"}
        release.settings["covariates"]["sex"]["levels"] = {"f": [], "m": []}
        row = mending.cell_rows(release, pd.DataFrame([cell | {"field": field, "reason": reason}])).iloc[0]
    assert list(row[["File", "Row", "Accepted"]]) == ["in/a.csv", "1234", accepted]


def test_no_report_and_no_shared_table_has_a_cell_or_its_row(demo_out, tmp_path):
    out = altered(demo_out, tmp_path, "update quality_checks set passed = false, advice = 'See row 7.'")
    with opened(out) as release:
        in_app = words(pages(*mending.SECTIONS)["Data and drift"](release, Choices()))
        in_internal_report = words(page(release, "Data and drift"))
    shared = "".join(table.to_csv() for table in shareable_form(out).values())
    for private in ("haemolysed", "synthetic-052", "See row 7."):
        assert (private in in_app, private in in_internal_report + shared) == (True, False)


def test_a_failed_checks_rows_are_in_the_warehouse_and_in_no_message(tmp_path):
    readings = "id,code,value,hours\nstay00000,l,1,0\nstay00001,l,1,2\nstay00001,l,3,2\n"
    keys = {"measurements": {"code": "code", "value": "value", "hours": "hours"}}
    study = write_study(
        tmp_path, plain_stays(), readings, markers={"lactate": {"codes": "l", "unit": "mmol/L"}}, **keys
    )
    with staged(study) as database:
        verdict = Gate("input", [DRAWS_HAVE_ONE_RESULT]).run(database)
    assert verdict.rows["advice"][0].endswith("to start with: 3 (lactate).")
    assert "to start with" not in json.dumps([verdict.problems, verdict.validations], default=str)
