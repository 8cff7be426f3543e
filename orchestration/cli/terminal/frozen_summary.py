"""What the summary tells a user of a frozen model: what the cohort lacks, what has drifted, and what to recalibrate."""

from collections.abc import Iterator

import duckdb

from sepsimart.python_assets.display.naming import Labels

_RECOGNISED = {
    "training": "training stays, marked in_sample",
    "possibly_training": "stays that may have been in training, marked in_sample (the fit's own record is lost)",
    "readmission": "new stays of training patients",
    "unused": "other stays of that release",
}


def frozen_paragraphs(warehouse: duckdb.DuckDBPyConnection) -> Iterator[str]:
    """For a release that was fitted, only its drift."""
    models = warehouse.execute(
        "select model_id, study, outcome_name, horizon_days, n_stays, training_record from frozen_model"
    ).fetchall()
    if not models:
        yield from _drifted(warehouse, "latest", "The latest stays differ from the earlier ones")
    for model_id, study, outcome, horizon, n_stays, record in models:
        by_day = f" (horizon: {horizon:g} days)" if horizon else ""
        size = f"{n_stays:,} stays of " if n_stays else ""
        yield f"Frozen model {model_id} predicts {outcome}{by_day}. It was fitted on {size}{study!r}."
        yield _recognised(warehouse) if record else "Its private file is not beside it, so every stay counts as new."
        yield from _skipped(warehouse)
        yield from _inputs(warehouse)
        yield from _drift(warehouse)
        yield from _recalibration(warehouse)


def _recognised(warehouse: duckdb.DuckDBPyConnection) -> str:
    counts = dict(warehouse.execute("select role, count(*) from recognised_stays group by role").fetchall())
    left_out = [f"{counts[role]:,} {words}" for role, words in _RECOGNISED.items() if role in counts]
    if not left_out:
        return "None of its training stays is here."
    others = warehouse.execute(
        "from stays anti join (from recognised_stays where not is_external) using (stay_id) limit 1"
    )
    waiting = "" if others.fetchall() else " No other stay is here yet, so its validation starts when new ones arrive."
    return f"Left out of its validation: {'; '.join(left_out)}.{waiting}"


def _skipped(warehouse: duckdb.DuckDBPyConnection) -> Iterator[str]:
    asked = warehouse.execute(
        """
        select asked
        from (select analyses, unnest(json_extract_string(settings, '$.analyses[*]')) as asked from release)
        where not list_contains(string_split(analyses, ', '), asked)
        """
    ).fetchall()
    if asked:
        yield f"Not run, since they fit models: {', '.join(name for (name,) in asked)}."


def _inputs(warehouse: duckdb.DuckDBPyConnection) -> Iterator[str]:
    notes = warehouse.execute(
        "select list(name order by name), note from frozen_inputs where note is not null group by note order by 2"
    ).fetchall()
    for names, note in notes:
        yield f"Input {_listed(list(map(Labels.of(warehouse).get, names)))}: {note}."


def _drift(warehouse: duckdb.DuckDBPyConnection) -> Iterator[str]:
    scopes = warehouse.execute(
        "select distinct scope from drift where statistic = 'psi' and value is not null"
    ).fetchall()
    flagged = [
        *_drifted(warehouse, "all", "Drifted from training"),
        *_drifted(warehouse, "latest", "Drifted in the latest stays"),
    ]
    if flagged:
        yield from flagged
    elif not scopes:
        yield "There are too few stays to assess drift."
    else:
        yield "Nothing has drifted from training" + (", in the latest stays either." if ("latest",) in scopes else ".")


def _drifted(warehouse: duckdb.DuckDBPyConnection, scope: str, opening: str) -> Iterator[str]:
    flagged = warehouse.execute(
        """
        select name, if(
            statistic = 'psi', format('PSI {:.2f}', value),
            format('missing {:.0f}%, from {:.0f}%', 100 * current_level, 100 * training_level)
        )
        from drift where drifted and scope = ? order by kind = 'score', statistic, abs(value) desc, name
        """,
        [scope],
    ).fetchall()
    labels = Labels.of(warehouse)
    if changes := [f"{labels.get(name)} ({change})" for name, change in flagged]:
        yield f"{opening}: {_listed(changes)}. The table drift has them all."


def _recalibration(warehouse: duckdb.DuckDBPyConnection) -> Iterator[str]:
    findings = warehouse.execute(
        """
        select scorer, any_value(note), any_value(format(
            'predicts {:.1f}%, observed {:.1f}%; new {}',
            100 * mean_probability, 100 * event_rate, replace(method, '_', ' ')
        )) filter (is_recommended)
        from recalibration join scorers using (scorer) where kind in ('index', 'learner')
        group by scorer order by scorer
        """
    ).fetchall()
    labels = Labels.of(warehouse)
    if needed := [f"{labels.get(scorer)} ({proposal})" for scorer, _, proposal in findings if proposal]:
        yield f"Recalibration is proposed for {_listed(needed, 3)}. See the table recalibration; no score was changed."
    for note in dict.fromkeys(note for _, note, proposal in findings if not proposal):
        names = _listed([labels.get(scorer) for scorer, own, proposal in findings if own == note and not proposal])
        yield f"Calibration of {names}: {note or 'the probabilities hold'}."


def _listed(items: list[str], most: int = 8) -> str:
    return ", ".join(items[:most]) + (f" and {len(items) - most} more" if items[most:] else "")
