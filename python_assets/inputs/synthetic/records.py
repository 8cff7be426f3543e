"""Synthetic raw records in the layout of MIMIC-IV. No real patient is in them, and their numbers prove nothing."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd

_ICU_TABLES = ("icustays", "chartevents", "inputevents", "outputevents")
# By item: the unit, the value in health, its change for each step of severity, its noise and its decimals.
_VITALS = {
    220045: ("bpm", 80, 11, 7, 0),
    220181: ("mmHg", 84, -6, 6, 0),
    220210: ("insp/min", 16, 3, 2, 0),
    223761: ("°F", 98.4, 0.7, 0.7, 1),
}
# By item: the unit, the value in health, the change of its logarithm for each step of severity, and its decimals.
_LABS = {
    50813: ("mmol/L", 1.1, 0.45, 1),
    50885: ("mg/dL", 0.5, 0.45, 1),
    50912: ("mg/dL", 0.8, 0.35, 1),
    51006: ("mg/dL", 15, 0.35, 0),
    51265: ("K/uL", 250, -0.3, 0),
    51301: ("K/uL", 8, 0.25, 1),
}
_COMA_SCORES = {220739: 4, 223900: 5, 223901: 6}
_Tables = dict[str, list[dict[str, object]]]


@dataclass(frozen=True)
class _Stay:
    tables: _Tables
    rng: np.random.Generator
    ids: dict[str, int]
    start: datetime
    n_hours: int
    frailty: float
    infected_at: int | None
    """The hour at which an infection is suspected."""

    def at(self, hours: float) -> datetime:
        return self.start + timedelta(minutes=round(60 * hours))

    def severity(self, hour: float) -> float:
        """From 0 to about 4. An infection raises it over half a day, and it then falls over some days."""
        if self.infected_at is None:
            return self.frailty / 2
        since = hour - self.infected_at
        return float(self.frailty / 2 + (0.6 + self.frailty) * np.interp(since, [-12, 4, 24, 120], [0, 1, 1, 0.2]))

    def add(self, table: str, **cells: object) -> None:
        self.tables[table].append({**self.ids, **cells})

    def read(self, table: str, hour: float, item: int, value: float | str, unit: str = "", **more: object) -> None:
        number = None if isinstance(value, str) else value
        cells = {"itemid": item, "charttime": self.at(hour), "storetime": self.at(hour + 0.1), "valueuom": unit}
        self.add(table, **cells, **{"value": value, "valuenum": number, **more})


def write_records(folder: Path, n_patients: int = 150, seed: int = 3) -> None:
    for name, rows in _records(n_patients, np.random.default_rng(seed)).items():
        table = pd.DataFrame(rows)
        file = folder / ("icu" if name in _ICU_TABLES else "hosp") / f"{name}.csv"
        file.parent.mkdir(parents=True, exist_ok=True)
        (table if name in _ICU_TABLES else table.drop(columns="stay_id", errors="ignore")).to_csv(file, index=False)


def _records(n_patients: int, rng: np.random.Generator) -> _Tables:
    tables: _Tables = defaultdict(list)
    for number in range(n_patients):
        ids = {"subject_id": 1000 + number, "hadm_id": 2000 + number, "stay_id": 3000 + number}
        start = datetime(2023, 1, 1) + timedelta(minutes=int(rng.integers(500 * 24 * 60)))
        n_hours, kind = int(rng.integers(50, 120)), rng.random()
        infected_at = int(rng.integers(1, 6)) if kind < 0.55 else int(rng.integers(28, 46)) if kind < 0.75 else None
        stay = _Stay(tables, rng, ids, start, n_hours, float(rng.gamma(3, 0.33)), infected_at)
        _admit(stay)
        _chart(stay)
        _test(stay)
        _treat(stay)
    return tables


def _admit(stay: _Stay) -> None:
    rng, age = stay.rng, int(np.clip(stay.rng.normal(58 + 6 * stay.frailty, 13), 19, 89))
    dies = rng.random() < 1 / (1 + np.exp(3.4 - 1.3 * stay.severity((stay.infected_at or 0) + 12)))
    left = stay.at(stay.n_hours + rng.uniform(1, 200))
    in_hospital = dies and rng.random() < 0.65
    died = left if in_hospital else left + timedelta(days=int(rng.integers(2, 120))) if dies else None
    stay.add("icustays", intime=stay.start, outtime=stay.at(stay.n_hours))
    stay.add(
        "admissions", dischtime=left, deathtime=left if in_hospital else None, hospital_expire_flag=int(in_hospital)
    )
    person = {"gender": rng.choice(["F", "M"]), "anchor_age": age, "anchor_year": stay.start.year}
    stay.tables["patients"].append({"subject_id": stay.ids["subject_id"], **person, "dod": died and died.date()})


def _is_ventilated(stay: _Stay, hour: float) -> bool:
    return stay.severity(hour) > 2.4


def _chart(stay: _Stay) -> None:
    rng = stay.rng
    for hour in np.arange(0.25, stay.n_hours, 2).tolist():
        for item, (unit, healthy, change, noise, decimals) in _VITALS.items():
            value = round(rng.normal(healthy + change * stay.severity(hour), noise), decimals)
            stay.read("chartevents", hour, item, value, unit)
        volume = round(rng.gamma(8, 18) / (1 + stay.severity(hour) ** 2 / 3))
        stay.add("outputevents", itemid=226559, charttime=stay.at(hour), value=volume, valueuom="ml")
    for hour in np.arange(0.5, stay.n_hours, 6).tolist():
        is_ventilated = _is_ventilated(stay, hour)
        for item, best in _COMA_SCORES.items():
            score = best - int(rng.binomial(best - 1, min(0.015 * stay.severity(hour) ** 2, 0.9)))
            has_tube = is_ventilated and item == 223900
            stay.read(
                "chartevents", hour, item, "No Response-ETT" if has_tube else score, valuenum=1 if has_tube else score
            )
        stay.read("chartevents", hour, 223835, 60 if is_ventilated else 30)
        stay.read("chartevents", hour, 226732, "Endotracheal tube" if is_ventilated else "Nasal cannula")
        stay.read("chartevents", hour, 223834, 10 if is_ventilated else 3, "L/min")


def _test(stay: _Stay) -> None:
    rng = stay.rng
    own = dict(zip(_LABS, rng.normal(0, 0.25, len(_LABS)), strict=True))
    for hour in range(1, stay.n_hours, 12):
        specimen, severity = stay.ids["stay_id"] * 1000 + hour, stay.severity(hour)
        for item, (unit, healthy, change, decimals) in _LABS.items():
            if rng.random() < 0.9:
                value = round(healthy * np.exp(change * severity + own[item] + rng.normal(0, 0.1)), decimals)
                stay.read("labevents", hour, item, value, unit, specimen_id=specimen)
        if severity > 1:
            pao2 = (0.6 if _is_ventilated(stay, hour) else 0.3) * 520 * np.exp(rng.normal(-0.35 * severity, 0.15))
            stay.read("labevents", hour, 50821, round(pao2), "mm Hg", specimen_id=specimen)
            stay.read("labevents", hour, 52033, "ART.", specimen_id=specimen)


def _treat(stay: _Stay) -> None:
    weight = round(stay.rng.normal(78, 12))
    for hour in range(2, stay.n_hours - 8, 8):
        if (severity := stay.severity(hour)) > 2.1:
            dose = {"rate": round(0.12 * (severity - 1.9), 3), "rateuom": "mcg/kg/min", "patientweight": weight}
            stay.add("inputevents", itemid=221906, starttime=stay.at(hour), endtime=stay.at(hour + 8), **dose)
    orders = [(2.0, "Heparin", "SC")]
    if stay.infected_at is not None:
        orders.append((stay.infected_at + 1.5, str(stay.rng.choice(["Meropenem", "Piperacillin-Tazobactam"])), "IV"))
        taken, grew = stay.at(stay.infected_at), stay.rng.random() < 0.3
        culture = {"micro_specimen_id": stay.ids["stay_id"], "spec_type_desc": "BLOOD CULTURE"}
        organism = {"org_itemid": 80002 if grew else None, "org_name": "ESCHERICHIA COLI" if grew else None}
        stay.add("microbiologyevents", chartdate=taken.date(), charttime=taken, **culture, **organism)
    for start, drug, route in orders:
        times = {"starttime": stay.at(start), "stoptime": stay.at(start + 96)}
        stay.add("prescriptions", drug=drug, drug_type="MAIN", route=route, **times)
