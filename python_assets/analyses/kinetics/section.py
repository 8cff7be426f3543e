"""Each marker at baseline and later, by outcome."""

from collections.abc import Iterator

import pandas as pd

from sepsimart.python_assets.display import wording
from sepsimart.python_assets.display.blocks import Block, Choices, Figure, Table, Text
from sepsimart.python_assets.display.charts import panels
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.section import PageSection
from sepsimart.python_assets.display.wording import (
    OUTCOME_COLOURS,
    OUTCOMES,
    count,
    measure,
)


def blocks(release: Release, choices: Choices) -> Iterator[Block]:
    table, lacking = release.table("kinetics"), release.table("kinetics_missing")
    if (table["n_stays"] == 0).all():
        yield Text("No stay has both a baseline and a later value.")
        return
    later = f"Day {measure(lacking['day'].max())}"
    by_outcome = table[table["stay_group"] != "all"]
    points = pd.concat(
        by_outcome.assign(
            panel=by_outcome["marker"].map(release.name_and_unit),
            series=by_outcome["stay_group"].map(OUTCOMES),
            time=time,
            y=by_outcome[f"{prefix}_median"],
            low=by_outcome[f"{prefix}_q1"],
            high=by_outcome[f"{prefix}_q3"],
        )
        for prefix, time in (("baseline", "Baseline"), ("later", later))
    )
    caption = "Medians and quartiles, in the stays that have both values."
    for _, row in lacking[lacking["marker"].isna() & (lacking["n_missing"] > 0)].iterrows():
        caption += f" {count(row['n_missing'])} stays have no later value"
        early = row["n_event_before"]
        caption += f"; {count(early)} of them had the event before that day." if pd.notna(early) else "."
    yield Figure(f"Markers at baseline and on {later.lower()}", caption, panels.changes(points, OUTCOME_COLOURS))
    rows = {
        "Marker": table["marker"].map(release.name_and_unit),
        "Stays": table["stay_group"].map({**OUTCOMES, "all": "All"}),
        "n": table["n_stays"].map(count),
        "Median change": table["change_median"].map(measure),
        "p": table["p_value"].map(wording.p_value),
    }
    yield Table("Change within stays", "Wilcoxon's signed-rank test, uncorrected.", pd.DataFrame(rows), is_folded=True)


def methods(release: Release) -> Iterator[str]:
    if not release.table("kinetics").empty:
        day = measure(release.table("kinetics_missing")["day"].max())
        yield f"Markers on day {day} were compared with their baseline values by Wilcoxon's signed-rank test."


SECTION = PageSection(
    blocks,
    "Index",
    11,
    heading="Kinetics",
    subject="later marker values",
    requirement="It needs the later values, mapped under “kinetics”.",
    methods=methods,
)
