"""Units are read by rule: UCUM's grammar, and the ways that people write them."""

import pytest

from sepsimart.python_assets.study.catalogue import catalogue, find_unit, own_unit, read_seed, units_of

SPELLINGS = {
    ("heart_rate", "/min"): "{beats}/min|{H.B.}/min|beats per minute|Beats/Minute|b/min|min-1|min⁻¹|/ min|1/min|BPM",
    ("resp_rate", "/min"): "{breaths}/min|breaths/minute|breaths per min|resp/min|rpm",
    ("gcs", "points"): "{score}|{ScoreOf}|1|Points",
    ("inr", "ratio"): "{INR}|INR|{ratio}",
    ("d_dimer", "ng/mL FEU"): "ng{FEU}/mL|FEU ng/mL|ngFEU/mL|ug{FEU}/L|ng/mL{FEU}|µg/l (FEU)",
    ("urea", "mg/dL BUN"): "mg{BUN}/dL|mg/dL urea nitrogen",
    ("platelets", "10^9/L"): "x10(9)/L|10^3/mcL|Thousand/uL|×10⁹/L|10**9/l|E9/L|10*3/mm3|x 10^3 cells/µL|Tsd/µl|"
    "thou/cu mm|x1,000/uL|10*9.L-1|10*6/mL|10(3)/mcL|K/cmm|1e9/L|10^9 per litre|10³/mm³|cells x 10^9/L",
    ("leukocytes", "/uL"): "{cells}/uL|{#}/uL|cells per microliter|10*6/L",
    ("lactate", "mmol/L"): "millimoles per litre|mmol.L-1|mmol·L⁻¹|umol/mL|ｍｍｏｌ/Ｌ",  # noqa: RUF001
    ("creatinine", "mg/dL"): "mg/(100.mL)|mg per 100 ml|milligrams per deciliter|mg %",
    ("alt", "U/L"): "[IU]/L|IU/L|Units/L|mU/mL",
    ("map", "mmHg"): "mm Hg|mm[Hg]|millimetres of mercury",
    ("temperature", "C"): "Cel|℃|deg. C|degrees Celsius|ºC",
    ("temperature", "F"): "[degF]|Deg F|℉",
    ("aptt", "s"): "sec|seconds",
}


@pytest.mark.parametrize(("marker", "unit"), SPELLINGS)
def test_spellings(marker, unit):
    spellings = SPELLINGS[marker, unit].split("|")
    found = {spelling: getattr(find_unit(marker, spelling), "name", None) for spelling in spellings}
    assert found == dict.fromkeys(spellings, unit)


def test_the_usual_spellings_of_every_unit():
    for marker in catalogue():
        assert units_of(marker)[0].name == catalogue()[marker].unit
        for unit in units_of(marker):
            usual = [unit.name, *(row["spelling"] for row in read_seed("unit_spellings") if row["unit"] == unit.name)]
            assert {text: find_unit(marker, text.upper()) for text in usual} == dict.fromkeys(usual, unit)


@pytest.mark.parametrize(
    ("marker", "unit", "factor"),
    [
        ("creatinine", "mmol/L", 1000),
        ("creatinine", "mg/L", 8.842),
        ("platelets", "10^4/uL", 10),
        ("platelets", "lakh/cumm", 100),
        ("troponin_t", "ug/L", 1000),
        ("urine_output", "L", 1000),
        ("calcium", "mEq/L", 0.5),
        ("alt", "µkat/l", 60),
    ],
)
def test_multiples(marker, unit, factor):
    found = find_unit(marker, unit)
    assert found.multiply_by / found.divide_by == pytest.approx(factor)


@pytest.mark.parametrize(
    ("marker", "unit"),
    [
        ("urea", "mg/dL"),
        ("urea", "g/L"),
        ("d_dimer", "ug/mL"),
        ("d_dimer", "FEU"),
        ("inr", "%"),
        ("neutrophils", "%"),
        ("gcs", "k"),
        ("lactate", "mmol"),
        ("lactate", "mmol/"),
        ("lactate", "mmol/L/h"),
        ("lactate", "mmol/L approx"),
        ("urine_output", "mL/h"),
        ("platelets", "mil/mm3"),  # a thousand in Portuguese, a million in English
        ("temperature", "K"),
    ],
)
def test_what_stays_unknown(marker, unit):
    assert find_unit(marker, unit) is None


def test_a_marker_outside_the_catalogue_converts_to_its_own_unit():
    assert own_unit("ng/mL", "pg/ml").divide_by == 1000
    assert own_unit("mL/min/1.73m2", "ml/min/1.73M2").multiply_by == 1
    assert own_unit("10^9/L", "G/L").multiply_by == 1
    assert own_unit("mg/dL", "mmol/L") is None
