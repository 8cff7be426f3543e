"""What was read and set aside, and what the gates found."""

from collections.abc import Iterator

import pandas as pd

from sepsimart.python_assets.display.blocks import Block, Callout, Choices, Figure, Table, Text
from sepsimart.python_assets.display.charts.rows import bars
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.wording import count, measure, percent
from sepsimart.python_assets.suppression.counts import MIN_COUNT


def what_was_read(release: Release, choices: Choices) -> Iterator[Block]:
    quality = release.table("input_quality")
    rows = quality[quality["role"].isin(["marker", "covariate", "comparator"])]
    rows = rows.sort_values(["coverage", "field"], ascending=[False, True])
    rows = rows.assign(label=rows["field"].map(release.name), value=rows["coverage"])
    rows["text"] = [
        (f"under {MIN_COUNT} patients" if pd.isna(row.coverage) else percent(row.coverage))
        + ("" if pd.isna(row.median) else f", median {measure(row.median)} {release.unit(str(row.field))}")
        for row in rows.itertuples()
    ]
    if len(rows):
        chart = bars(rows, "Stays with a value", axis_format=".0%")
        yield Figure("Coverage", "The share of all stays that have each variable.", chart)
    fates = release.table("row_accounting").sort_values(["source", "n_rows"], ascending=False)
    table = {"File": fates["source"], "Fate": fates["description"], "Rows": fates["n_rows"].map(count)}
    yield Table(
        "Every row of the files",
        "What became of each row. Where a row holds several measurements, each of its cells is counted.",
        pd.DataFrame(table),
    )
    issues = release.table("issue_summary").merge(release.table("reasons"), how="left")
    issues = issues.sort_values("n_values", ascending=False)
    if issues.empty:
        yield Text("No value was set aside.")
        return
    table = {
        "Variable": issues["field"].fillna("the whole row").map(release.name),
        "Why": issues["description"].where(issues["description"].notna(), issues["reason"].str.replace("_", " ")),
        "Values": issues["n_values"].map(count),
        "Stays with an outcome": issues["n_stays"].map(count),
        "Their events": issues["n_events"].map(count),
    }
    caption = "If these stays have unusually many events, the values may be real and the plausible range too narrow."
    yield Table("Values set aside", caption, pd.DataFrame(table))


def gates(release: Release, choices: Choices) -> Iterator[Block]:
    checks = release.table("quality_checks")
    failed = checks[~checks["passed"].astype(bool)]
    if failed.empty:
        yield Callout(f"All {len(checks)} checks passed.", tone="good")
    else:
        lines = failed["description"] + (": " + failed["subject"].map(release.name, na_action="ignore")).fillna("")
        yield Callout(
            f"{len(failed)} of {len(checks)} checks failed without blocking the release.", list(lines), "warning"
        )


def list_of_checks(release: Release, choices: Choices) -> Iterator[Block]:
    by_check = (
        release.table("quality_checks")
        .groupby(["gate", "description"], sort=False)
        .agg(n_passed=("passed", "sum"), n_checks=("passed", "size"), is_changed=("limit_changed", "any"))
        .reset_index()
    )
    table = {
        "What is checked": by_check["description"],
        "Gate": by_check["gate"],
        "Passed": by_check["n_passed"].map(count) + " of " + by_check["n_checks"].map(count),
        "Limit": by_check["is_changed"].map({True: "changed by the study", False: "default"}),
    }
    yield Table(
        "The checks, counted",
        "The input gate checks the files, and the result gate the arithmetic.",
        pd.DataFrame(table),
        True,
    )
