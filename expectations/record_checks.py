"""The input gate's checks of raw records: that their rows are usable, and that they hold what is derived from them."""

from collections.abc import Callable

import pandas as pd

from sepsimart.expectations.check import Check, Measure
from sepsimart.expectations.rules import Between
from sepsimart.python_assets.analyses.working_database import WorkingDatabase
from sepsimart.python_assets.study.concepts import DRUGS
from sepsimart.python_assets.study.schema import Study
from sepsimart.python_assets.study.settings import Gates

_NO_SEPSIS = "they cannot give suspected_infections or sepsis3"
_INPUTS: dict[str, tuple[tuple[str, ...], str]] = {
    "heart_rate": (("heart_rate",), "they cannot give sofa_hourly or sepsis3, whose hours the heart rates set"),
    "antibiotics": (("suspected_infections",), _NO_SEPSIS),
    "cultures": (("cultures",), _NO_SEPSIS),
    "pao2 with fio2": (("pf_ratios",), "they cannot give pf_ratios, and SOFA lacks its respiratory score"),
    "ventilation": (("ventilation_episodes",), "SOFA's respiratory score stops at 2"),
    "platelets": (("platelets",), "SOFA lacks its coagulation score"),
    "bilirubin": (("bilirubin",), "SOFA lacks its liver score"),
    "map": (("map",), "SOFA's cardiovascular score rests on the drugs alone"),
    "vasopressors": (tuple(DRUGS), "they cannot show septic shock, and SOFA's cardiovascular score stops at 1"),
    "gcs": (("gcs", "gcs_eye", "gcs_verbal", "gcs_motor"), "SOFA lacks its score for the nervous system"),
    "creatinine": (("creatinine",), "SOFA's renal score rests on the urine alone"),
    "urine_output": (("urine_output",), "SOFA's renal score rests on creatinine alone"),
    "lactate": (("lactate",), "they cannot show septic shock"),
}
"""By input of the clinical tables: what it is counted by in `_USABLE_ROWS`, and what follows without it."""
# A drug or a ventilator's mode is usable only if a seed knows its name, which shows in the table made from it.
_USABLE_ROWS = """
    select concept, sum(n_rows) from int_record_counts where status = 'used' group by 1
    union all select 'suspected_infections', count(*) from suspected_infections
    union all select 'pf_ratios', count(*) from pf_ratios
    union all select 'ventilation_episodes', count(*) from ventilation_episodes where support like '%invasive'
"""
_FIXES = {
    "unknown_unit": "Give its `unit` or its `unit_spellings` under `records.concepts.{concept}`.",
    "no_weight": "Name the column with the weight as `records.infusions.weight` or `records.stays.weight`.",
    "no_time": "Check the rows' times, and that every stay has its time of admission.",
    "implausible": "Check its unit under `records.concepts.{concept}`, and that no row ends before it starts.",
}


def _has_records(study: Study) -> bool:
    return study.records is not None


def _needed(study: Study) -> set[str]:
    needed = {"heart_rate", "antibiotics", "cultures"} if study.needs_sepsis else set()
    return needed | ({"vasopressors", "lactate"} if study.outcome.derived == "septic_shock" else set())


def _rows_by_input(*, is_needed: bool) -> Measure:
    def measure(database: WorkingDatabase) -> pd.DataFrame:
        counts = dict(database.connection.execute(_USABLE_ROWS).fetchall())
        return pd.DataFrame(
            {"subject": name, "observed": sum(counts.get(concept, 0) for concept in concepts)}
            for name, (concepts, _) in _INPUTS.items()
            if (name in _needed(database.study)) == is_needed
        )

    return measure


def absent_input_sentence(name: str) -> str:
    return f"The records have no usable rows of {name}, so {_INPUTS[name][1]}."


def _absent_inputs(advice: str) -> Callable[[WorkingDatabase, pd.DataFrame], str]:
    return lambda database, failed: "\n".join(absent_input_sentence(name) + advice for name in failed["subject"])


_FAULTS = """
    select concept, source, if(status = 'used', 'implausible', status) as reason, first_row_number,
        if(status = 'used', n_implausible, n_rows * is_fault::int) as n_faults, n_rows
    from int_record_counts join reasons on status = reasons.reason
    where status not in ('missing', 'outside_cohort', 'unmapped_code') and concept is not null
"""


def _unusable_shares(database: WorkingDatabase) -> pd.DataFrame:
    gates = database.study.gates
    rows = database.query(
        f"""
        select concept as subject, sum(n_faults) / sum(n_rows) as observed, sum(n_rows) as n_rows
        from ({_FAULTS}) group by 1 order by 1
        """
    )
    share = pd.Series([gates.markers.get(name, gates).max_unusable_share for name in rows["subject"]], dtype=float)
    # A few bad rows never block, unless they are all that a concept has.
    few = ((gates.min_unusable_count - 1) / rows.pop("n_rows")).clip(upper=0.99)
    return rows.assign(at_most=share.clip(lower=few), limit_changed=share != Gates().max_unusable_share)


def _unusable_rows(database: WorkingDatabase, failed: pd.DataFrame) -> str:
    lines = []
    for concept, share in failed[["subject", "observed"]].to_numpy():
        faults = database.query(
            f"""
            select raw_sources.description as file, reason, first_row_number,
                n_faults || ' ' || reasons.description as cause
            from ({_FAULTS}) join reasons using (reason) join raw_sources using (source)
            where concept = ? and n_faults > 0 order by n_faults desc, reason
            """,
            [concept],
        )
        fix = _FIXES.get(faults["reason"][0], "Check the column, and list codes for 'not measured' under `missing`.")
        lines.append(
            f"{faults['file'][0]}, from row {faults['first_row_number'][0]}: {share:.0%} of the rows of {concept} are "
            f"unusable ({', '.join(faults['cause'])}). {fix.format(concept=concept)}"
        )
    return "\n".join(lines)


def _scored_share(database: WorkingDatabase) -> pd.DataFrame:
    limit = database.study.gates.min_matched_share
    rows = database.query("select n_matched / n_stays as observed from int_record_matches where n_stays > 0")
    return rows.assign(at_least=limit, limit_changed=limit != Gates().min_matched_share)


def _few_scored(database: WorkingDatabase, failed: pd.DataFrame) -> str:
    return (
        f"{database.study.file.name}: only {failed['observed'].sum():.0%} of the stays have an hourly SOFA, which "
        "needs a heart rate and one organ's reading. Check that the export is whole, that heart_rate is mapped, and "
        "that the readings have the stays' ids, leading zeros included."
    )


RECORD_CHECKS = (
    Check(
        "records_are_usable",
        "The share of a concept's rows that are unusable or implausible",
        _unusable_shares,
        _unusable_rows,
        Between("share of unusable rows"),
        applies=_has_records,
    ),
    Check(
        "stays_have_sofa",
        "The share of the records' stays that have an hourly SOFA",
        _scored_share,
        _few_scored,
        Between("share of stays"),
        applies=_has_records,
    ),
    Check(
        "needed_inputs_occur",
        "Usable rows of each input that the cohort, time zero or outcome is derived from",
        _rows_by_input(is_needed=True),
        _absent_inputs(" This study's cohort, time zero or outcome needs them."),
        Between("number of rows", at_least=1),
        applies=lambda study: study.needs_sepsis,
    ),
    Check(
        "clinical_inputs_occur",
        "Usable rows of each input of SOFA and Sepsis-3",
        _rows_by_input(is_needed=False),
        _absent_inputs(""),
        Between("number of rows", at_least=1),
        applies=_has_records,
        blocks=lambda study: False,
    ),
)
