"""Takes single patients' values and small counts out of a release's scorers, before they become a model file.

The fits themselves keep none in their knots, donors and split points. No stay of the release gets another score here.
"""

from collections import defaultdict
from collections.abc import Mapping

import duckdb

from sepsimart.python_assets.scorers.frozen.model import Row
from sepsimart.python_assets.stats.quantiles import MIN_PATIENTS
from sepsimart.python_assets.stats.rounding import roundest_between
from sepsimart.python_assets.study.settings import MIN_COVERAGE

_TRAINING = "(from stays semi join (from splits where side = 'training') using (stay_id))"
_SIGNALS = ("information_gain_bits", "mutual_information_nats", "spearman_rho", "direction_agrees")
# A fitted scorer's cross-validated predictions come from other fits, on other scales.
_RISKS = """
    select risk_score as value from scores where scorer = $scorer
    union all
    select risk_score from predictions
    where scorer = $scorer and (validation = 'holdout' or starts_with(scorer, 'marker:'))
"""


def protect(
    warehouse: duckdb.DuckDBPyConnection, origin: Row, entries: list[Row], distributions: Mapping[str, list[Row]]
) -> None:
    """Changes its arguments in place. The state of a scorer that is not named here must be safe as it is."""
    tables = defaultdict(list, distributions)
    for entry in entries:
        if entry["recipe"] == "equal_index":
            entry["state"] = {"scales_of": "bei"}
        elif entry["recipe"] == "learner":
            tables["model_parameters"].append(entry["state"])
        elif entry["recipe"] in ("entropy_index", "shaped_index"):
            tables |= {name: rows for name, rows in entry["state"].items() if isinstance(rows, list)}
    descriptions = {entry["scorer"]: entry["description"] for entry in entries}
    _round_cuts(warehouse, descriptions, tables)
    _hide_rare_inputs(warehouse, descriptions, tables)
    _round_distributions(warehouse, tables)
    [(n_patients, n_with_event)] = warehouse.execute(
        f"select count(distinct patient_id), count(distinct patient_id) filter (outcome = 1) from {_TRAINING}"
    ).fetchall()
    for key, patients in (("n_stays", n_patients), ("n_events", min(n_with_event, n_patients - n_with_event))):
        origin[key] = origin[key] if patients >= MIN_PATIENTS else None
        for row in tables["model_parameters"]:
            row[key] = _count(row[key], patients)
    for row in (*tables["shaped_curves"], *tables["training_bins"]):
        row["n_stays"] = _count(row["n_stays"])


def rare_share(warehouse: duckdb.DuckDBPyConnection, covariate: str, levels: list[str]) -> float:
    """Of a category's values, those with none of these levels, rounded up to a twentieth."""
    [(share,)] = warehouse.execute(
        """
        select coalesce(ceil(20 * avg((not list_contains($2::varchar[], level))::int)) / 20, 0)
        from covariate_values where covariate = $1 and level is not null
        """,
        [covariate, levels],
    ).fetchall()
    return float(share)


def _count(n_stays: int, n_patients: int = MIN_PATIENTS) -> int | None:
    """Rounded, since two exact counts would give a hidden one back."""
    return None if n_stays and n_patients < MIN_PATIENTS else 5 * round(n_stays / 5)


def _round_cuts(
    warehouse: duckdb.DuckDBPyConnection, descriptions: Mapping[str, Row], tables: Mapping[str, list[Row]]
) -> None:
    """A fitted cut is a patient's score, or midway between two. The rounded one leaves every stay on its side."""

    def rounded(cut: float | None, values: str, margin: float = 0, **parameters: str) -> float | None:
        if cut is None:
            return None
        [(below, above)] = warehouse.execute(
            f"select max(value) filter (value <= $cut), min(value) filter (value > $cut) from ({values})",
            {"cut": cut + margin} | parameters,
        ).fetchall()
        reach = max(abs(cut), 1)
        return roundest_between(cut - reach if below is None else below, cut + reach if above is None else above)

    for scorer, row in descriptions.items():
        row["threshold"] = rounded(row["threshold"], _RISKS, scorer=scorer)
    for row in tables["energy_tiers"]:
        for end in ("bei_above", "bei_up_to"):
            # With the margin that the model `index_scores` gives a cut.
            row[end] = rounded(row[end], "select bei as value from index_scores", 5e-13)


def _hide_rare_inputs(
    warehouse: duckdb.DuckDBPyConnection, descriptions: Mapping[str, Row], tables: Mapping[str, list[Row]]
) -> None:
    """A mean, a correlation or a logistic map of a few patients can give their values or outcomes back."""
    patients = dict(
        warehouse.execute(
            """
            select scorer, count(distinct patient_id) from predictions join stays using (stay_id)
            where validation = 'cv' and repetition = 1 group by scorer
            """
        ).fetchall()
    )
    for scorer, row in descriptions.items():
        if patients.get(scorer, MIN_PATIENTS) < MIN_PATIENTS:
            row.update(intercept=None, slope=None, threshold=None)
    in_index = dict(
        warehouse.execute(
            f"""
            select marker, count(distinct patient_id) from marker_values join {_TRAINING} using (stay_id)
            semi join (from index_scores where coverage >= {MIN_COVERAGE}) using (stay_id) group by marker
            """
        ).fetchall()
    )
    for row in (*tables["marker_weights"], *tables["shaped_markers"]):
        row["n_observed"] = _count(row["n_observed"], in_index.get(row["marker"], 0))
    for row in tables["marker_weights"]:
        if row["n_observed"] is None:
            row.update(dict.fromkeys(_SIGNALS), mean_energy=None if row["mean_energy"] is None else 0.5)


def _round_distributions(warehouse: duckdb.DuckDBPyConnection, tables: Mapping[str, list[Row]]) -> None:
    found = warehouse.execute(
        """
        with observed as (
            select 'marker' as kind, marker as name, stay_id from marker_values
            union all select 'covariate', covariate, stay_id from covariate_values
            union all select 'score', scorer, stay_id from scores
        ),
        sized as (select stay_id, patient_id, count(*) over (partition by patient_id) as n_own from stays),
        by_patient as (
            select kind, name, count(*) = any_value(n_own) as is_complete
            from observed join sized using (stay_id) group by kind, name, patient_id
        )
        select kind, name, count(*), count(*) filter (is_complete) from by_patient group by kind, name
        """
    ).fetchall()
    patients = {(kind, name): counts for kind, name, *counts in found}
    for row in tables["training_distributions"]:
        n_with_value, n_complete = patients.get((row["kind"], row["name"]), (0, 0))
        row.update(
            n_observed=_count(row["n_observed"], n_with_value),
            n_missing=_count(row["n_missing"], row["n_patients"] - n_complete),
            n_patients=_count(row["n_patients"], row["n_patients"]),
        )
