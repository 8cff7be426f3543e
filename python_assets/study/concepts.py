"""The concepts that the clinical tables are made from, and the markers that those tables give."""

from sepsimart.python_assets.study.catalogue import Marker, Unit, catalogue, own_unit

DRUGS = {
    **dict.fromkeys(("norepinephrine", "epinephrine", "dopamine", "dobutamine", "phenylephrine"), "ug/kg/min"),
    "vasopressin": "U/h",
}
"""Each with its canonical unit."""
VENTILATION = ("invasive_ventilation", "noninvasive_ventilation")
TEXTS = ("gas_specimen", "ventilator_mode", "oxygen_device")
"""Readings whose value is a text."""
_MEASURED_AS = {"gas_fio2": "fio2", "urine_irrigant": "urine_output"}
_NUMBERS = "heart_rate map platelets bilirubin creatinine lactate pao2 fio2 urine_output oxygen_flow"
CLINICAL_INPUTS = frozenset(
    (*_NUMBERS.split(), "gcs", "gcs_eye", "gcs_verbal", "gcs_motor", *_MEASURED_AS, *TEXTS, *DRUGS, *VENTILATION)
)
SOFA_MARKERS = (
    "sofa",
    *(f"sofa_{organ}" for organ in ("respiration", "coagulation", "liver", "cardiovascular", "cns", "renal")),
)
COMPUTED_MARKERS = (*SOFA_MARKERS, "pf_ratio", "gcs")
COMPUTED = "computed:"
"""Before a marker's name, it says that the marker is computed and not read. The SQL uses the same prefix."""


def measured_as(concept: str) -> Marker | None:
    """The catalogue's marker whose units the concept has."""
    return catalogue().get(_MEASURED_AS.get(concept, concept))


def rate_unit(drug: str, spelling: str) -> tuple[Unit, int] | None:
    """The conversion to the drug's canonical unit, and the power of the weight by which to multiply as well."""
    canonical = DRUGS[drug]
    other = (canonical.replace("/kg", ""), -1) if "/kg" in canonical else (canonical.replace("/", "/kg/"), 1)
    return next(((unit, power) for name, power in ((canonical, 0), other) if (unit := own_unit(name, spelling))), None)
