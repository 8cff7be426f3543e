"""Prints releases side by side: counts, settings and metrics, and never a patient's id or value."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from sepsimart.orchestration.cli.terminal.progress import working
from sepsimart.orchestration.cli.terminal.query import print_rows
from sepsimart.orchestration.cli.terminal.table import format_table
from sepsimart.orchestration.releases.comparing import Pairing, Side, all_tests, differing_settings, pairings
from sepsimart.python_assets.analyses.scenarios.pairing import SCORED
from sepsimart.python_assets.display import wording
from sepsimart.python_assets.display.naming import Labels

_ABOUT = {
    "study": "study",
    "release_id": "release",
    "sepsimart_version": "sepsimart",
    "model_id": "model",
    "n_stays": "stays",
    "n_patients": "patients",
    "n_outcome_known": "outcome known",
    "n_events": "events",
}
_METRICS = {"auroc": "AUROC", "brier": "Brier score", "calibration_slope": "Calibration slope"}
_COLUMNS = [
    *("source", "study", "release_id", *SCORED, "metric", "estimate", "ci_low", "ci_high"),
    *("n_stays", "n_events", "p_value", "p_holm", "note"),
]


def print_comparison(sides: Sequence[Side], output_format: str) -> None:
    with working("Pairing the stays"):
        found = pairings(sides)
    if output_format == "table":
        print("\n\n".join(_tables(sides, found)))
        return
    rows = ([row.get(column) for column in _COLUMNS] for row in _long_rows(sides, found))
    print_rows(_COLUMNS, (tuple(None if pd.isna(cell) else cell for cell in row) for row in rows), output_format)


def _long_rows(sides: Sequence[Side], found: Sequence[Pairing]) -> Iterator[dict[Any, Any]]:
    """Every metric of each release, and its tests against the first as the metric `auroc_difference`."""
    tests = all_tests(found).to_dict("records")
    for number, side in enumerate(sides):
        about = {"source": side.name, "study": side.about["study"], "release_id": side.about["release_id"]}
        yield from (about | row for row in side.metrics.sort_values([*SCORED, "metric"]).to_dict("records"))
        if number:
            for test in [test for test in tests if test["number"] == number] or [{"note": found[number - 1].finding}]:
                yield about | test | {"metric": "auroc_difference", "estimate": test.get("auroc_difference")}


def _tables(sides: Sequence[Side], found: Sequence[Pairing]) -> Iterator[str]:
    names = [side.name for side in sides]
    labels = Labels({name: label for side in reversed(sides) for name, label in side.settings["labels"].items()})
    about = [(label, *(_text(side.about[key]) for side in sides)) for key, label in _ABOUT.items()]
    digests = [side.about["input_digest"] for side in sides]
    about.append(
        ("input", "", *("the same" if digest == digests[0] else "other files or paths" for digest in digests[1:]))
    )
    yield format_table(["", *names], about, "  ")
    if settings := [(key, *values) for key, values in differing_settings(sides).items()]:
        yield f"Settings that differ\n{format_table(['', *names], settings, '  ')}"
    else:
        yield "No recorded setting differs."
    for metric, title in _METRICS.items():
        if len(rows := pd.concat([_intervals(side, metric) for side in sides], axis=1).sort_index().fillna("")):
            table = format_table(
                [*SCORED, *names], rows.rename(labels.get, level="scorer").reset_index().to_numpy(), "  "
            )
            yield f"{title} (95% CI)\n{table}"
    tests, p_header = all_tests(found), "DeLong's p" + " (Holm)" * (len(found) > 1)
    for number, pairing in enumerate(found, start=1):
        heading = f"{names[number]} against {names[0]}: {pairing.finding}."
        if pairing.tests.empty:
            yield heading
            continue
        headers = [*SCORED, "stays", "its AUROC", "the first's", "difference (95% CI)", p_header, ""]
        lines = (_test_row(test, labels) for test in tests[tests["number"] == number].to_dict("records"))
        yield f"{heading}\n{format_table(headers, lines, '  ')}"


def _text(value: object) -> str:
    return f"{value:,}" if isinstance(value, int) else str(value)


def _intervals(side: Side, metric: str) -> "pd.Series[str]":
    rows = side.metrics.dropna(subset="estimate")
    rows = rows[rows["is_headline"] & (rows["metric"] == metric) & (rows["validation"] != "loo")]
    return wording.interval_texts(rows.set_index(SCORED))


def _test_row(test: dict[Any, Any], labels: Labels) -> tuple[object, ...]:
    difference = wording.with_interval(test["auroc_difference"], test["ci_low"], test["ci_high"], "+.3f")
    aurocs = (wording.number(test[key]) for key in ("auroc_a", "auroc_b"))
    p_value, note = wording.p_value(test["p_holm"]), test["note"] if pd.notna(test["note"]) else ""
    return labels.get(test["scorer"]), test["validation"], test["n_stays"], *aurocs, difference, p_value, note
