"""Table 1: the stays' characteristics in two groups, with each group's size and missing values."""

from collections.abc import Iterator

import pandas as pd

from sepsimart.python_assets.display.blocks import Table
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.wording import ABSENT, count, listed, measure, number, p_value, percent

_TESTS = {
    "welch_t": "Welch's t-test for means",
    "mann_whitney": "the Mann-Whitney test for medians",
    "chi_square": "the chi-square test for counts",
    "fisher_exact": "Fisher's exact test for sparse counts",
}
_ROLES = ["outcome", "covariate", "marker", "comparator"]


def characteristics(release: Release) -> Iterator[Table]:
    n_stays, n_events = release.cohort("outcome_known")[["n_stays", "n_events"]]
    groupings = {
        "outcome": {"no_event": n_stays - n_events, "event": n_events},
        "split": {side: release.cohort(side)["n_stays"] for side in ("training", "holdout")},
    }
    for grouped_by, sizes in groupings.items():
        if not release.table("baseline_table", grouped_by=grouped_by).empty:
            yield _table(release, grouped_by, {"all": n_stays, **sizes})


def _table(release: Release, grouped_by: str, sizes: dict[str, float]) -> Table:
    tests = release.table("baseline_tests", grouped_by=grouped_by).set_index(["role", "variable"])
    table = release.table("baseline_table", grouped_by=grouped_by).fillna({"level": ""})
    groups = [group.replace("_", " ") for group in sizes]
    headers = [
        f"{group.capitalize()} (N\u00a0=\u00a0{count(n)})" for group, n in zip(groups, sizes.values(), strict=True)
    ]
    lines = []
    for (role, variable), own in table.groupby([pd.Categorical(table["role"], _ROLES), "variable"], observed=True):
        test = tests.reindex([(role, variable)]).iloc[0]
        n_all, *n_sides = own.groupby("stay_group")["n_missing"].max().reindex(list(sizes))
        missing = count(n_all) + f" ({', '.join(map(count, n_sides))})".replace(" ", "\u00a0") * bool(n_all > 0)
        once = [missing, number(test["standardised_difference"], ".2f"), p_value(test["p_value"])]
        name = "Outcome" if role == "outcome" else release.name_and_unit(str(variable))
        levels = own["level"].str.replace("_", " ") if role == "outcome" else own["level"]
        for level, rows in own.groupby(levels):
            by_group = rows.drop_duplicates("stay_group").set_index("stay_group").reindex(list(sizes))
            lines.append(
                [f"{name}: {level}" if level else name, *(_summary(row) for _, row in by_group.iterrows()), *once]
            )
            once = [""] * len(once)
    used = [words for test, words in _TESTS.items() if test in set(tests["test"])]
    caption = (
        "Stays with a known outcome. Mean ± SD where the Shapiro-Wilk test finds both groups normal, else median "
        f"(quartiles); or count (share of those with a value). Missing: in all ({', '.join(groups[1:])})."
        + f" The p-values are uncorrected, and come from {listed(used)}."
        * bool(used)
    )
    rows = pd.DataFrame(lines, columns=["Variable", *headers, "Missing", "Std. difference", "p"])
    return Table(f"Characteristics by {grouped_by}", caption, rows, is_folded=True)


def _summary(row: "pd.Series[float]") -> str:
    summary = str(row["summary"])
    if summary == "count" and pd.notna(row["n_level"]):
        return f"{count(row['n_level'])} ({percent(row['share'])})"
    if summary == "mean_sd" and pd.notna(row["mean"]):
        return f"{measure(row['mean'])} ± {measure(row['sd'])}"
    if summary == "median_iqr" and pd.isna(row["q1"]):
        return measure(row["median"])
    if summary == "median_iqr":
        return f"{measure(row['median'])} ({measure(row['q1'])} to {measure(row['q3'])})"
    return ABSENT
