"""A form is renewed once the study's cohort has moved far enough. A scenario's narrower cohort may not have."""

from collections.abc import Iterable, Mapping

import duckdb
import pandas as pd

from sepsimart.python_assets.quoting import quoted
from sepsimart.python_assets.sharing.differences import DIGESTS, OF_OUTCOMES, PatientDigests, differ_by_a_few
from sepsimart.python_assets.study.scenarios import MAIN
from sepsimart.python_assets.suppression.source import Tables


def scenario_patients(tables: Tables) -> pd.DataFrame:
    """The DIGESTS of each scenario's patients."""
    facts = f"scenario, {OF_OUTCOMES}, md5_number_lower(values_digest) as readings"
    stays = pd.DataFrame(tables("scenario_stays").filter(f"scenario <> {quoted(MAIN)}").project(facts).df())
    return stays.astype(dict.fromkeys(DIGESTS, "uint64")).groupby(["scenario", "patient"], as_index=False).sum()


def without_close_scenarios(
    tables: Tables, patients: pd.DataFrame, earlier: Iterable[pd.DataFrame], *, has_ids: bool
) -> Tables:
    """The release without the stays of each scenario that is a few patients from one of an earlier form.

    The rules then hide its results.
    """

    def by_scenario(rows: pd.DataFrame) -> dict[str, PatientDigests]:
        return {str(name): PatientDigests(own[DIGESTS], has_ids, "") for name, own in rows.groupby("scenario")}

    kept = by_scenario(patients)
    for before in (digests for rows in earlier for digests in by_scenario(rows).values()) if kept else ():
        kept = {name: now for name, now in kept.items() if not differ_by_a_few(before, now)}

    def table(name: str) -> duckdb.DuckDBPyRelation:
        names = ", ".join(map(quoted, [MAIN, *kept]))
        return tables(name).filter(f"scenario in ({names})") if name == "scenario_stays" else tables(name)

    return table


def shown_patients(patients: pd.DataFrame, form: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """What to record with a form."""
    return patients[patients["scenario"].isin(form["scenarios"].dropna(subset="n_stays")["scenario"])]
