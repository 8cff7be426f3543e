"""The screen that follows a run, from the published tables alone."""

import shlex
import textwrap
from collections.abc import Iterator
from pathlib import Path

import duckdb
import pandas as pd

from sepsimart.orchestration.cli.commands import DEFAULT_OUT
from sepsimart.orchestration.cli.terminal.frozen_summary import frozen_paragraphs
from sepsimart.orchestration.cli.terminal.input_report import cohort_sentence, flow_table, warning_sentences
from sepsimart.orchestration.cli.terminal.scenario_summary import print_scenarios
from sepsimart.orchestration.cli.terminal.table import format_table
from sepsimart.python_assets.display.naming import Labels
from sepsimart.python_assets.stats.by_hour import spaced_hours
from sepsimart.python_assets.study.scenarios import MAIN
from sepsimart.python_assets.verdicts import best_reference, headline_validation, verdict_sentences
from sepsimart.python_assets.warehouse.connection import open_warehouse
from sepsimart.python_assets.warehouse.workspace import WAREHOUSE

_VALIDATIONS = {"cv": "out of fold", "holdout": "on the holdout", "external": "on stays new to the frozen model"}
_INDEX_QUERY = "select stay_id, bei, energy_tier, tipping_marker from index_scores order by bei limit 5"
_SOFA_QUERY = "select stay_id, sofa, n_organs_measured from sofa_first_day order by sofa desc limit 5"
_CURRENT_QUERY = "select stay_id, hour, probability, change from current_risk order by probability desc limit 5"
_FROZEN_QUERY = "select stay_id, scorer, probability from scores order by probability desc limit 5"
_MODELS_QUERY = (
    "select scorer, metric, estimate from metrics where validation = 'holdout' and metric = 'brier' order by 3"
)


def print_summary(out: Path) -> None:
    with open_warehouse(out / WAREHOUSE) as warehouse:
        [(study, outcome, release, has_scores)] = warehouse.execute(
            "select study, outcome_name, release_id, analyses <> '' from release"
        ).fetchall()
        print(f"\n{study}: {outcome if has_scores else 'clinical tables'}")
        for paragraph in (
            *_derived(warehouse),
            cohort_sentence(warehouse),
            *warning_sentences(warehouse, "quality_checks"),
            *_set_aside(warehouse),
            *_without_follow_up(warehouse),
        ):
            print(_wrapped(paragraph))
        for block in (
            *flow_table(warehouse),
            *(_discrimination(warehouse) if has_scores else ()),
            *_by_hour(warehouse),
        ):
            print(f"\n{block}")
        if paragraphs := list(frozen_paragraphs(warehouse)):
            print("", *map(_wrapped, paragraphs), sep="\n")
        print_scenarios(warehouse.table("scenarios").df(), _scenario_aurocs(warehouse))
        weights, has_open_stays = list(_weights(warehouse)), len(warehouse.table("current_risk")) > 0
        if weights:
            print("", *map(_wrapped, weights), sep="\n")
    where = "" if out == DEFAULT_OUT else f" --out {shlex.quote(str(out))}"
    print(f"\nRelease {release} is in {out / WAREHOUSE}. Try:")
    query = _INDEX_QUERY if weights else _FROZEN_QUERY if paragraphs else _MODELS_QUERY
    query = _CURRENT_QUERY if has_open_stays else query
    print(f'  sepsimart sql "{query if has_scores else _SOFA_QUERY}"{where}')


def _derived(warehouse: duckdb.DuckDBPyConnection) -> Iterator[str]:
    for definitions, n_hours, n_stays, n_septic, n_shocks, lacks_infections in warehouse.execute(
        """
        select settings ->> '$.records.definitions' as definitions,
            (select count(*) from sofa_hourly), (select count(distinct stay_id) from sofa_hourly),
            (select count(*) from sepsis3), (select sum(has_shock::int) from sepsis3),
            exists (from quality_checks where not passed and subject in ('antibiotics', 'cultures'))
        from release where definitions is not null
        """
    ).fetchall():
        shock = "" if n_shocks is None else f", {n_shocks:,} of them with shock"
        sepsis = "" if lacks_infections else f" {n_septic:,} stays meet Sepsis-3{shock}."
        yield f"By the {definitions} definitions, SOFA covers {n_hours:,} hours of {n_stays:,} stays.{sepsis}"


def _wrapped(paragraph: str) -> str:
    return textwrap.fill(paragraph, 100, break_on_hyphens=False)


def _set_aside(warehouse: duckdb.DuckDBPyConnection) -> Iterator[str]:
    issues = warehouse.execute(
        """
        select sum(n_values), description from issue_summary join reasons using (reason)
        group by description order by 1 desc, 2
        """
    ).fetchall()
    listed = "; ".join(f"{count:,} {reason}" for count, reason in issues)
    yield f"Set aside: {listed}. The table input_issues lists them." if issues else "No value was set aside."
    [(n_unscored,)] = warehouse.execute("select count(*) from index_scores where bei is null").fetchall()
    if n_unscored:
        yield f"Stays without an index, for too few markers: {n_unscored:,}."


def _without_follow_up(warehouse: duckdb.DuckDBPyConnection) -> Iterator[str]:
    fates = dict(warehouse.execute("select disposition, n_stays from survival_accounting where n_stays > 0").fetchall())
    if "follow_up_depends_on_outcome" in fates:
        yield (
            "Survival is not estimated: the stays with one outcome mostly lack follow-up, so the curves would be "
            "wrong. Give the days, or the date, of last contact for survivors as well as those of the events."
        )
    elif "no_follow_up" in fates:
        yield f"Stays left out of the survival analysis, for lack of follow-up: {fates['no_follow_up']:,}."


def _discrimination(warehouse: duckdb.DuckDBPyConnection) -> Iterator[str]:
    labels, scorers = Labels.of(warehouse), warehouse.table("scorers").df()
    metrics = warehouse.execute("from metrics where metric = 'auroc'").df()
    metrics = metrics.merge(scorers.assign(label=labels.of_scorers(scorers)), on="scorer")
    validation = headline_validation(metrics)
    if validation != "holdout" and (metrics["validation"] == "holdout").any():
        yield "The holdout has too few events or non-events, so the learners are not evaluated."
    if validation is None:
        yield "There are too few known outcomes to evaluate the scores."
        return
    aurocs = metrics[(metrics["validation"] == validation) & metrics["estimate"].notna()]
    shown = aurocs["kind"].isin(["index", "learner", "comparator"]) | aurocs["scorer"].isin(
        ["marker:sofa", best_reference(aurocs[aurocs["kind"] == "marker"])]
    )
    ordered = (
        aurocs[shown]
        .assign(is_reference=~aurocs["kind"].isin(["index", "learner"]))
        .sort_values(["is_reference", "kind", "scorer"])
    )
    rows = [
        (
            row["scorer"],
            row["label"],
            _with_interval(row["estimate"], row["ci_low"], row["ci_high"]),
            int(row["n_stays"]),
        )
        for row in ordered.to_dict("records")
    ]
    yield format_table(("scorer", "", f"AUROC {_VALIDATIONS[validation]} (95% CI)", "stays"), rows, "  ")
    comparisons, chance_tests = (
        warehouse.execute(f"from {table} where validation = ? order by all", [validation]).df()
        for table in ("comparisons", "chance_tests")
    )
    if sentences := list(verdict_sentences(aurocs, comparisons, chance_tests, labels.get)):
        yield "\n".join(map(_wrapped, sentences))


def _by_hour(warehouse: duckdb.DuckDBPyConnection) -> Iterator[str]:
    aurocs = warehouse.execute("from metrics_by_hour where scorer = 'course' and metric = 'auroc' order by hour").df()
    if validation := headline_validation(aurocs):
        aurocs = aurocs[aurocs["validation"] == validation].dropna(subset="estimate")
        shown = aurocs[aurocs["hour"].isin(spaced_hours(aurocs["hour"], 4))]
        [(within,)] = warehouse.execute("select settings ->> '$.course.within_hours' from release").fetchall()
        yield _wrapped(
            f"The course score's AUROC{f' for the event within {within} hours' if within else ''}, "
            f"{_VALIDATIONS[validation]} among the stays still at risk: "
            + ", ".join(f"{auroc:.3f} at hour {hour:g}" for auroc, hour in shown[["estimate", "hour"]].to_numpy())
            + ". The table metrics_by_hour has every hour."
        )


def _scenario_aurocs(warehouse: duckdb.DuckDBPyConnection) -> pd.DataFrame:
    """A row per scenario, and a column for each of the study's fitted scorers."""
    aurocs = warehouse.execute(
        """
        from scenario_metrics join scorers using (scorer)
        where metric = 'auroc' and kind in ('index', 'learner') and scorer <> 'bei_equal'
        """
    ).df()
    aurocs = aurocs[aurocs["validation"] == headline_validation(aurocs[aurocs["scenario"] == MAIN])]
    return aurocs.pivot(index="scenario", columns="scorer", values="estimate").add_prefix("AUROC of ")


def _with_interval(estimate: float, low: float, high: float) -> str:
    return f"{estimate:.3f}" + (f" ({low:.3f} to {high:.3f})" if low <= high else "")


def _weights(warehouse: duckdb.DuckDBPyConnection) -> Iterator[str]:
    labels = Labels.of(warehouse)
    stored = warehouse.execute("select marker, weight, direction_agrees from marker_weights order by 2 desc, 1")
    weights = [(labels.get(marker), weight, agrees) for marker, weight, agrees in stored.fetchall()]
    if weights:
        yield "Top weights: " + ", ".join(f"{marker} {weight:.0%}" for marker, weight, _ in weights[:5]) + "."
    if against := [marker for marker, _, agrees in weights if agrees is False]:
        yield f"Running against their declared direction in training: {', '.join(against)}."
