"""What was read, and what was set aside: counts and quartiles, never a cell."""

from collections.abc import Iterator

import duckdb

from sepsimart.expectations.cohort_checks import repeated_draws_sentence
from sepsimart.expectations.record_checks import absent_input_sentence
from sepsimart.expectations.result_gate import SCENARIOS_PASS_THEIR_GATES
from sepsimart.expectations.time_checks import smaller_unit_sentence
from sepsimart.expectations.unit_messages import unknown_unit_advice
from sepsimart.orchestration.cli.terminal.table import format_table
from sepsimart.python_assets.analyses.working_database import WorkingDatabase

# The quartiles of fewer stays would be their values.
MIN_STAYS_FOR_SPREAD = 10


def print_input_report(database: WorkingDatabase) -> None:
    def show(title: str, sql: str) -> None:
        result = database.connection.execute(sql)
        headers, rows = [column[0] for column in result.description], result.fetchall()
        if rows:
            print(f"{title}\n{format_table(headers, rows, '  ')}\n")

    print(
        f"{database.study.name}: {cohort_sentence(database.connection)}",
        *warning_sentences(database.connection, "input_checks"),
        "",
        sep="\n",
    )
    for table in flow_table(database.connection):
        print(f"Cohort\n{table}\n")
    show(
        "Read",
        """
        select raw_sources.description as file, n_rows as "rows", row_accounting.description as fate
        from row_accounting join raw_sources using (source) order by source desc, status <> 'used', n_rows desc
        """,
    )
    show(
        "Variables, in canonical units",
        f"""
        select field as variable, role, n_stays as stays, format('{{:.0f}}%', 100 * coalesce(coverage, 0)) as coverage,
            if(
                n_stays < {MIN_STAYS_FOR_SPREAD} or median is null, '',
                printf('%.4g (%.4g to %.4g) %s', median, lower_quartile, upper_quartile, unit)
            ) as "median (quartiles)"
        from input_quality where n_stays is not null order by role desc, field
        """,
    )
    show(
        "Set aside. An event rate far from the cohort's suggests real values: consider widening `range`.",
        """
        select field as variable, description as reason, n_values as cells, first_row as "first row",
            if(n_stays = 0, '', format('{} of {} ({:.0f}%)', n_events, n_stays, 100 * event_rate))
                as "events in these stays"
        from issue_summary join reasons using (reason)
        join (select source, field, reason, min(row_number) as first_row from input_issues group by all)
            using (source, field, reason)
        order by n_values desc, field, reason
        """,
    )


def flow_table(connection: duckdb.DuckDBPyConnection) -> Iterator[str]:
    """Nothing for a study without criteria."""
    steps = connection.execute(
        "select name, n_stays, n_patients, n_excluded, n_without_value from cohort_flow order by step"
    ).fetchall()
    if len(steps) > 1:
        yield format_table(("criterion", "stays", "patients", "excluded", "of them without a value"), steps, "  ")


def warning_sentences(connection: duckdb.DuckDBPyConnection, checks: str) -> Iterator[str]:
    """What does not block a run, and yet may have lost data or let in wrong values."""
    failed = connection.execute(f"select name, subject, observed from {checks} where not passed").fetchall()
    for name, subject, count in failed:
        if name == "listed_values_occur":
            yield f"No row has {count:.0f} of the values under {subject}. Check their spelling."
        elif name == "draws_have_one_result":
            yield repeated_draws_sentence(count)
        elif name == "clinical_inputs_occur":
            yield absent_input_sentence(subject)
        elif name == "hours_look_like_hours":
            yield smaller_unit_sentence(subject, count)
    own = f"select name from {checks} where gate = 'result' and not passed and name <> ?"
    for (name,) in connection.execute(own, [SCENARIOS_PASS_THEIR_GATES.name]).fetchall():
        yield f"Warning: your check {name} failed. `sepsimart docs DIR` shows its result."
    with_unknown_units = connection.execute(
        """
        select distinct field from input_issues join input_quality using (field)
        where trim(unknown_unit) <> '' and unit <> '' order by 1
        """
    ).fetchall()
    for (marker,) in with_unknown_units:
        if ("values_are_usable", marker) not in [check[:2] for check in failed]:
            yield unknown_unit_advice(connection, marker)


def cohort_sentence(connection: duckdb.DuckDBPyConnection) -> str:
    counts = dict(
        connection.execute("select outcome_status, count(*) from stays group by 1 order by 2 desc, 1").fetchall()
    )
    [(n_patients, event_rate)] = connection.execute(
        "select count(distinct patient_id), weighted_avg(outcome, weight) from stays"
    ).fetchall()
    if counts.keys() == {"unknown"}:
        return f"{counts['unknown']:,} stays of {n_patients:,} patients; none has a known outcome."
    n_stays, n_events, n_competing = sum(counts.values()), counts.pop("event", 0), counts.pop("competing", 0)
    n_known = n_events + n_competing + counts.pop("no_event", 0)
    known = f"{n_known:,} with a known outcome, {n_events:,} of them events"
    if n_known:
        known += f" ({event_rate:.0%}{', allowing for censoring' * ('censored' in counts)})"
    if n_competing:
        known += f" and {n_competing:,} competing events"
    others = "".join(f"; {count:,} {status.replace('_', ' ')}" for status, count in counts.items())
    return f"{n_stays:,} stays of {n_patients:,} patients; {known}{others}."
