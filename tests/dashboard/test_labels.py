"""`labels` and `display_units` change what people read, and nothing that is stored."""

import json
import re

import pandas as pd
import pytest

from sepsimart.dashboard.sections.pages import pages
from sepsimart.orchestration.cli.terminal.summary import print_summary
from sepsimart.python_assets.display.charts.style import specification
from sepsimart.python_assets.display.units import TABLES, convert
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.scorers.frozen.file import read_model
from sepsimart.python_assets.study.display_units import Conversion, conversions
from sepsimart.python_assets.study_file import load_study
from sepsimart.python_assets.warehouse.tables import declared_tables
from tests.dashboard.releases import (
    as_reported,
    charts,
    opened,
    page,
    shareable_form,
    stay_page,
    titled,
    with_display_keys,
    words,
)
from tests.frozen.hospital import FORMAT_1
from tests.support.studies import PLAIN_MARKERS, write_study

READINGS = {"path": "readings.csv", "id": "id", "code": "code", "value": "value", "hours": "hours"}
VARIABLES = {
    "measurements": READINGS,
    "markers": PLAIN_MARKERS
    | {
        "temperature": {"codes": "t", "unit": "C"},
        "warming": {"of": "temperature", "take": "change", "direction": "high_is_bad"},
        "degrees": {"of": "temperature", "take": "sum", "direction": "high_is_bad"},
        "urea": {"column": "urea", "unit": "mmol/L"},
        "presepsin": {"column": "p", "unit": "pg/mL", "direction": "high_is_bad"},
    },
    "covariates": {
        "age": {"column": "age"},
        "weight": {"column": "weight"},
        "height": {"column": "height", "unit": "cm"},
        "bmi": {"column": "bmi"},
        "creatinine": {"column": "creatinine"},
        "sex": {"column": "sex", "type": "category"},
    },
}


def study_with(folder, **keys):
    return load_study(write_study(folder, "id\n1\n", **VARIABLES, **keys))


@pytest.mark.parametrize(
    ("name", "unit", "stored", "shown"),
    [
        ("lactate", "mg/dL", 2, 18.016),
        ("lactate", "umol/L", 2, 2000),
        ("temperature", "°F", 37, 98.6),
        ("warming", "F", 2, 3.6),
        ("presepsin", "ng/mL", 500, 0.5),
        ("age", "months", 2, 24),
        ("height", "in", 254, 100),
        ("bmi", "kg/m²", 25, 25),
    ],
)
def test_a_value_in_its_display_unit(tmp_path, name, unit, stored, shown):
    to = conversions(study_with(tmp_path, display_units={name: unit}))[name]
    assert stored * to.factor + to.offset * to.is_level == pytest.approx(shown)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"labels": {"lactat": "L"}}, "labels: 'lactat' is no marker, covariate or scorer .* Did you mean 'lactate'"),
        ({"labels": {"bei_shapd": "S"}}, "Did you mean 'bei_shaped'"),
        ({"labels": {"age": "Sodium"}}, "labels.age: sodium has this label too"),
        ({"labels": {"age": "a\x1b[2Jb"}}, "labels.age: write it on one line"),
        ({"labels": {"age": " "}}, "labels.age"),
        ({"display_units": {"bei": "%"}}, "'bei' is no marker, covariate or comparator"),
        ({"display_units": {"lactate": "kg"}}, "display_units.lactate: the unit 'kg' .* mmol/L, mg/dL"),
        ({"display_units": {"urea": "mg/dL"}}, "ambiguous for it. Use one of: mmol/L, mg/dL BUN, mg/dL urea"),
        ({"display_units": {"degrees": "F"}}, "a sum of readings cannot be converted"),
        ({"display_units": {"weight": "lb"}}, "Give the covariate its `unit`, one of: kg, lb, g"),
        ({"display_units": {"age": "kg"}}, "Use one of: years, months"),
        ({"display_units": {"creatinine": "mg/dL"}}, "Map it under `markers`"),
        ({"display_units": {"sex": "kg"}}, "a category has no unit"),
    ],
)
def test_a_wrong_name_or_unit_is_refused(tmp_path, keys, said):
    with pytest.raises(InputError, match=said):
        study_with(tmp_path, **keys)


LABELS = {"lactate": "Blood lactate", "sex": "Sex at birth", "age": "Age", "bei": "Our index", "sofa": "SOFA on day 1"}
UNITS = {"lactate": "mg/dL", "ptx3": "pg/mL", "age": "months", "gcs": "points"}


@pytest.fixture(scope="module")
def labelled_out(demo_out, tmp_path_factory):
    return with_display_keys(demo_out, tmp_path_factory.mktemp("labelled"), labels=LABELS, display_units=UNITS)


def test_ratios_bands_and_spreads_are_converted(demo_out, labelled_out):
    def lactate(release, table, by="variable", name="lactate"):
        return release.table(table, **{by: name}).iloc[0]

    with opened(demo_out) as stored, opened(labelled_out) as shown:
        before, after = (lactate(release, "cox_terms") for release in (stored, shown))
        units = set(titled(page(shown, "Survival"), "Hazard ratios in each term's unit").rows["Unit"])
        assert {"per 1 mg/dL", "per 1 point"} <= units
        assert not [unit for unit in units if "^" in unit or "umol" in unit]
        for column in ("hazard_ratio", "ci_low", "ci_high"):
            assert after[column] ** 9.008 == pytest.approx(before[column])
        assert after["hazard_ratio"] ** after["sd"] == pytest.approx(before["hazard_ratio_per_sd"])
        before, after = (lactate(release, "survival_strata", name="marker:lactate") for release in (stored, shown))
        assert after["value_up_to"] == pytest.approx(9.008 * before["value_up_to"])
        assert shown.table("cox_terms", variable="urea").equals(stored.table("cox_terms", variable="urea"))
        assert shown.stored("cox_terms").equals(stored.table("cox_terms"))


def test_an_offset_moves_values_and_leaves_differences():
    fahrenheit = {"t": Conversion("F", 1.8, 32), "rise": Conversion("F", 1.8, 32, is_level=False)}

    def shown(table, **columns):
        rows = pd.DataFrame(columns).reindex(columns=declared_tables()[table].column_names)
        return convert(rows.astype({"unit": object} if "unit" in rows else {}), TABLES[table], fahrenheit)

    table = shown("baseline_table", variable=["t", "rise"], mean=[37.0, 1.0], sd=[1.0, 1.0], level=[None, None])
    assert table[["mean", "sd"]].to_numpy().ravel() == pytest.approx([98.6, 1.8, 1.8, 1.8])
    assert shown("markers", marker=["rise"], plausible_low=[25.0])["plausible_low"][0] == pytest.approx(77)
    assert shown("cut_point_bands", marker=["t"], label=["> 36 to 38.5"])["label"][0] == "> 96.8 to 101.3"
    assert shown("cox_terms", variable=["t"], hazard_ratio=[2**1.8])["hazard_ratio"][0] == pytest.approx(2)
    drift = shown("drift", kind="marker", name="t", statistic=["psi", "missing_rate_change"], current_level=[40, 0.5])
    assert list(drift["current_level"]) == pytest.approx([104, 0.5])


@pytest.mark.parametrize("is_shareable", [False, True])
def test_no_page_has_a_name_that_a_label_replaces(labelled_out, is_shareable):
    with opened(labelled_out) as whole:
        release = as_reported(shareable_form(labelled_out)) if is_shareable else whole
        blocks = [block for title in pages() for block in page(release, title)]
        blocks += [] if is_shareable else stay_page(release, "bei")[1]
    text = words(blocks) + json.dumps([specification(chart) for chart in charts(blocks)], ensure_ascii=False)
    assert not re.findall(r".{20}(?:Lactate|\bsex\b|\bage\b|(?<!_)\bSOFA(?! on day 1)).{20}", text)
    for said in ("Blood lactate (mg/dL)", "Index without Blood lactate", "Sex at birth: female", "Age (months)"):
        assert said in text


@pytest.mark.slow
def test_a_frozen_model_keeps_its_id_and_its_units_in_store(frozen_out):
    with opened(frozen_out) as release:
        stay, blocks = stay_page(release, "bei", search="synthetic-0001")
        stored = release.stays.markers(stay["stay_id"]).set_index("marker")["value"]["urea"]
        assert release.about["model_id"] == read_model(FORMAT_1 / "model.json").origin.model_id
        assert release.label("comparator:mews") == "Early warning score"
    in_file = pd.read_csv(frozen_out.parent / "input" / "stays.csv")["BUN"][1]
    assert stored == pytest.approx(in_file / 2.801)
    assert f"<td>Urea nitrogen (mg/dL BUN)</td><td>{in_file:.4g}</td>" in words(blocks)


def test_the_summary_uses_the_labels(labelled_out, capsys):
    print_summary(labelled_out)
    summary = " ".join(capsys.readouterr().out.split())
    for said in ("Top weights: Blood lactate", "Better than chance: Our index,", "to beat SOFA on day 1"):
        assert said in summary
