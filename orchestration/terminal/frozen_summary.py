"""What the summary tells a user of a frozen model: what the cohort lacks, what has drifted, and what to recalibrate."""

from collections.abc import Iterator

import duckdb


def frozen_paragraphs(warehouse: duckdb.DuckDBPyConnection) -> Iterator[str]:
    """Nothing for a release that was fitted."""
    models = warehouse.execute("select model_id, study, outcome_name, horizon_days, n_stays from frozen_model")
    for model_id, study, outcome, horizon, n_stays in models.fetchall():
        by_day = f" (horizon: {horizon:g} days)" if horizon else ""
        yield f"Frozen model {model_id} predicts {outcome}{by_day}. It was fitted on {n_stays:,} stays of {study!r}."
        yield from _skipped(warehouse)
        yield from _inputs(warehouse)
        yield from _drift(warehouse)
        yield from _recalibration(warehouse)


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
        yield f"Input {_listed(names)}: {note}."


def _drift(warehouse: duckdb.DuckDBPyConnection) -> Iterator[str]:
    [(n_judged, n_same)] = warehouse.execute(
        "select count(value), count(*) filter (value < 1e-12) from drift where statistic = 'psi' and kind = 'marker'"
    ).fetchall()
    flagged = warehouse.execute(
        """
        select if(
            statistic = 'psi', format('{} (PSI {:.2f})', name, value),
            format('{} (missing {:.0f}%, from {:.0f}%)', name, 100 * current_level, 100 * training_level)
        )
        from drift where drifted order by kind, abs(value) desc, name
        """
    ).fetchall()
    if flagged:
        yield f"Drifted from training: {_listed([text for (text,) in flagged])}. The table drift has them all."
    elif not n_judged:
        yield "There are too few stays to judge drift."
    elif n_same == n_judged:
        yield "These look like the training stays themselves. If so, the figures above are in sample, and optimistic."
    else:
        yield "No marker or score has drifted from training."


def _recalibration(warehouse: duckdb.DuckDBPyConnection) -> Iterator[str]:
    proposals = warehouse.execute(
        """
        select is_recommended, format(
            '{} (predicts {:.1f}%, observed {:.1f}%; new {})',
            scorer, 100 * mean_probability, 100 * event_rate, replace(method, '_', ' ')
        )
        from recalibration join scorers using (scorer)
        where is_recommended is not null and kind in ('index', 'learner') order by scorer
        """
    ).fetchall()
    if needed := [text for is_recommended, text in proposals if is_recommended]:
        yield f"Recalibration is proposed for {_listed(needed, 3)}. See the table recalibration; no score was changed."
    elif proposals:
        yield "No recalibration is proposed."


def _listed(items: list[str], most: int = 8) -> str:
    return ", ".join(items[:most]) + (f" and {len(items) - most} more" if items[most:] else "")
