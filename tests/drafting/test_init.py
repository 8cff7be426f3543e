import re

import pandas as pd
import pytest

from sepsimart.orchestration.cli import main
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.drafting.markers import match_markers
from sepsimart.python_assets.inputs.drafting.sample import Column
from sepsimart.python_assets.study.catalogue import catalogue
from sepsimart.python_assets.study_file import load_study
from tests.support.cohorts import SHARED, needs_real_cohorts
from tests.support.drafts import confirmed, people

EXPORT = "Ward export\n\nCase ID;Name;Age;Laktat (mmol/l);Creatinine;Notes {x}: #1;Survived\n" + "".join(
    f"K{n:04};Person{n};{40 + n};1,{n:02}7;{999 if n < 3 else f'0,{70 + n}'};seen;{'no' if n % 4 else 'Yes'}\n"
    for n in range(20)
)


def test_guesses_must_be_confirmed_and_what_the_header_states_need_not(init):
    file = init("a.csv", a=EXPORT)
    with pytest.raises(InputError) as refused:
        load_study(file)
    assert re.findall(r"line \d+: (\w+)", str(refused.value)) == ["column", "positive", "creatinine"]
    study = confirmed(file)
    assert (study.stays.path, study.stays.id, list(study.covariates)) == ("a.csv", "Case ID", ["age"])
    assert (study.outcome.column, study.outcome.positive, study.outcome.negative) == ("Survived", ["no"], ["yes"])
    mapped = {name: (mapping.column, mapping.unit, mapping.missing) for name, mapping in study.markers.items()}
    assert mapped == {"lactate": ("Laktat (mmol/l)", "mmol/L", []), "creatinine": ("Creatinine", "mg/dL", ["999"])}


def test_the_draft_has_codes_with_counts_and_no_patients_values(init):
    draft = init("a.csv", a=EXPORT).read_text("utf-8")
    assert "Survived: no (15), yes (5), missing (0)" in draft
    assert not re.search(r"K00|Person|seen|\d[.,]\d", draft)


def test_a_first_stay_is_never_taken_for_the_header(init, tmp_path, capsys):
    (tmp_path / "a.csv").write_text(EXPORT.split("\n", 3)[3])
    assert main(["init", "a.csv"]) == 2
    assert "no header" in capsys.readouterr().err
    assert not (tmp_path / "study.yml").exists()


def test_an_existing_study_file_is_left_alone(init):
    file = init("a.csv", a=EXPORT)
    file.write_text("mine")
    assert main(["init", "a.csv"]) == 2
    assert file.read_text() == "mine"


def test_the_path_is_relative_to_the_study_file(init, tmp_path):
    (tmp_path / "studies").mkdir()
    init("a.csv", "--to", "studies/a.yml", a=EXPORT)
    assert confirmed(tmp_path / "studies" / "a.yml").stays.path == "../a.csv"


def test_a_units_row_a_legend_and_an_awkward_name(init):
    rows = "".join(f"{n},{10 + n},{n % 2}\n" for n in range(12))
    file = init("a.csv", a=f'id,CRP,"died: ""{{x}}"" #1"\n,mg/L,\n{rows}\nKey,see codebook,\n')
    study = confirmed(file)
    assert (study.stays.header_rows, study.stays.last_row) == (2, 14)
    assert (study.markers["crp"].unit, study.outcome.column) == ("mg/L", 'died: "{x}" #1')


def test_a_long_table_by_loinc_code_and_by_name(init):
    readings = "".join(
        f"K{n:04},{code},{low + n % 5},{unit},{n}\n"
        for n in range(20)
        for code, low, unit in (("2524-7", 1, "mmol/L"), ("Na", 135, "mmol/L"), ("3094-0", 20, "mg/dL"), ("x", 1, ""))
    )
    study = confirmed(
        init("a.csv", "--measurements", "b.csv", a=EXPORT, b=f"case id,code,value,unit,hours\n{readings}")
    )
    assert (study.measurements.id, study.measurements.unit, study.measurements.hours) == ("case id", "unit", "hours")
    coded = {name: (mapping.codes, mapping.unit) for name, mapping in study.markers.items() if mapping.codes}
    assert coded == {"lactate": (["2524-7"], None), "sodium": (["Na"], None), "urea": (["3094-0"], "mg/dL BUN")}


def test_ids_and_times_under_unknown_names_are_found_by_their_values(init):
    stays = "Entrée,Séjour,died\n" + "".join(f"{n + 1}/01/2025,S{n},{n % 2}\n" for n in range(20))
    readings = "Séjour,Prélevé,CRP\n" + "".join(f"S{n},{n + 1}/01/2025 10:00,{50 + n}\n" for n in range(20))
    study = confirmed(init("a.csv", "--measurements", "b.csv", a=stays, b=readings))
    assert (study.stays.id, study.stays.time_zero) == ("Séjour", "Entrée")
    assert (study.measurements.id, study.measurements.time) == ("Séjour", "Prélevé")


def test_odd_names_are_drafted_and_every_other_column_is_listed(init):
    values = people()
    names = {
        "D-D dimer": values["lactate"],
        "Calculated T0 SOFA Value": values["age"] // 6,
        "POTASS": 3 + values["age"] / 50,
        "GBIL": values["creatinine"] // 5,
        "3094-0": values["creatinine"] // 3,
        "urine_sodium": values["age"],
        "Creatinine": values["creatinine"] * 1000,
        "Bed": 3,
    }
    file = init("a.csv", a=values[["died"]].assign(**names).to_csv(index=False).replace("\n", ",x,x\n"))
    draft, markers = file.read_text("utf-8"), confirmed(file).markers
    assert {name: (marker.column, marker.unit) for name, marker in markers.items()} == {
        "d_dimer": ("D-D dimer", "mg/L FEU"),
        "sofa": ("Calculated T0 SOFA Value", None),
        "potassium": ("POTASS", None),
        "bilirubin": ("GBIL", "umol/L"),
        "urea": ("3094-0", "mg/dL BUN"),
    }
    assert "column: CONFIRM POTASS" in draft
    assert draft.split("that are not used:\n")[1].splitlines() == [
        "#   urine_sodium: nearest marker sodium",
        "#   Creatinine: named like creatinine, but the values do not look like it in any known unit",
        "#   Bed: no marker is near",
        "#   column 10 (x): it needs a name of its own",
        "#   column 11 (x): it needs a name of its own",
    ]


def test_a_unit_for_each_row_and_scores_written_as_text(init):
    values = people()
    table = values.assign(
        creatinine_unit=["umol/L"] * 50 + ["mg/dL"] * 10,
        BP=[f"{90 + n}/{50 + n // 2}" for n in range(60)],
        GCS=[f"E4V{1 + n % 5}M6" for n in range(60)],
    )
    markers = confirmed(init("a.csv", a=table)).markers
    assert (markers["creatinine"].unit_column, markers["creatinine"].unit) == ("creatinine_unit", None)
    assert [markers[name].column for name in ("sbp", "dbp", "gcs")] == ["BP", "BP", "GCS"]


def recognised(name, median):
    column = Column(name, [name], pd.Series([str(median * factor) for factor in (0.99, 1, 1.01)]))
    return [(match.marker, match.unit) for [match] in match_markers([column]).values() if match.fits]


@pytest.mark.parametrize(
    ("name", "median", "marker", "unit"),
    [
        ("Admission serum creatinine (µmol/L)", 90, "creatinine", "umol/L"),
        ("creat_mg_dl", 1.1, "creatinine", "mg/dL"),
        ("BUN (mg/dL)", 60, "urea", "mg/dL BUN"),
        ("WBC [x10⁹/L]", 12, "leukocytes", "10^9/L"),
        ("platelet_count", 210_000, "platelets", "/uL"),
        ("IL-10", 20, "il10", "pg/mL"),
        ("Hämoglobin", 11, "haemoglobin", "g/dL"),
        ("PaO₂/FiO₂", 250, "pf_ratio", "mmHg"),
        ("temp_max", 101, "temperature", "F"),
        ("FiO2 %", 40, "fio2", "%"),
        ("K+", 4, "potassium", None),
        ("lactate dehydrogenase", 3, "ldh", "ukat/L"),
        ("Creatine Kinase (CK)", 300, "creatine_kinase", None),
        ("Harnstoff (mg/dl)", 35, "urea", "mg/dL urea"),
        ("D-dimer (ng/mL)", 700, "d_dimer", "ng/mL FEU"),
        ("gcs_motor", 5, "gcs_motor", None),
        ("pCO2", 30, "paco2", "mmHg"),
        ("SpO2", 0.95, "spo2", "fraction"),
    ],
)
def test_names_and_units_that_are_recognised(name, median, marker, unit):
    assert recognised(name, median) == [(marker, unit)]


@pytest.mark.parametrize(
    ("name", "median"),
    [
        ("urine_creatinine", 90),
        ("creatinine clearance", 90),
        ("Bilirubin_direct", 0.5),
        ("lactate_day3", 2),
        ("HbA1c", 7),
        ("qSOFA", 2),
        ("Neutrophils (%)", 20),
        ("neutrophils", 82),
        ("Creatinine (mg/L)", 11),
        ("icu_hr", 72),
        ("RR", 125),
    ],
)
def test_other_quantities_are_not_taken_for_markers(name, median):
    assert recognised(name, median) == []


def test_flagged_results_are_numbers():
    column = Column("lactate", ["lactate"], pd.Series(["1.5", "4.1 H", "5,2 (H)", ">15 HH"]))
    assert column.numbers.tolist() == [1.5, 4.1, 5.2, 15]


def test_every_catalogue_marker_is_known_by_its_name():
    columns = [Column(name, [name], pd.Series(["1"])) for name in catalogue()]
    assert {marker: [match.column.name for match in found] for marker, found in match_markers(columns).items()} == {
        name: [name] for name in catalogue()
    }


HELD = {
    "blantyre/BTparticipants.csv": "temperature=screentemp heart_rate=t0hr resp_rate=t0rr sbp=t0sbp dbp=t0dbp gcs=gcs "
    "spo2=t0spo2 haemoglobin=haemoglobin platelets=platelets leukocytes=wcc sodium=sodium potassium=potassium "
    "bicarbonate=co2 urea=urea creatinine=creatinine lactate=lactate",
    "support2/support2.csv": "map=meanbp leukocytes=wblc heart_rate=hrt resp_rate=resp temperature=temp pf_ratio=pafi "
    "albumin=alb bilirubin=bili creatinine=crea sodium=sod ph=ph glucose=glucose urea=bun urine_output=urine",
}


@needs_real_cohorts
@pytest.mark.parametrize("file", HELD)
def test_the_markers_of_real_cohorts(init, file):
    study = confirmed(init(SHARED / "data" / file))
    assert {f"{name}={mapping.column}" for name, mapping in study.markers.items()} == set(HELD[file].split())
