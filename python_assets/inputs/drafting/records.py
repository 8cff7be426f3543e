"""Drafts the study for a folder of MIMIC-IV or MEDS records. Their layouts leave nothing to guess."""

import json
from pathlib import Path

from sepsimart.python_assets.study.record_layouts import meds_events, mimic_tables

_MARKERS = "sofa, lactate, creatinine, urea, platelets, leukocytes, map, heart_rate, resp_rate, temperature"


def draft_records(name: str, layout: str, path: str, base: Path) -> str:
    if layout == "meds":
        meds_events(path, base)
    has_infections = layout == "mimic_iv" and {"prescriptions", "microbiologyevents"} <= mimic_tables(path, base).keys()
    if has_infections:
        cohort = "cohort: [{sepsis3: true}]  # remove this for every stay in intensive care"
        outcome = "{derived: death, horizon_days: 365}  # or hospital_death, sepsis3 or septic_shock"
    else:
        cohort = "# These records lack cultures or prescriptions, so they give SOFA and not Sepsis-3."
        outcome = "{derived: hospital_death}"
    return f"""\
name: {json.dumps(name, ensure_ascii=False)}

records:
  format: {layout}
  path: {json.dumps(path, ensure_ascii=False)}
  definitions: published  # or mimic_code, to match the literature

{cohort}
outcome: {outcome}
markers: [{_MARKERS}]
covariates: [age, sex]
# For the clinical tables alone, replace the outcome and the markers with `analyses: []`.
"""
