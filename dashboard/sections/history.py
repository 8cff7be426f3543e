"""What changed from release to release."""

from collections.abc import Iterator

import altair as alt
import pandas as pd

from sepsimart.python_assets.display.blocks import Block, Choices, Heading, Table
from sepsimart.python_assets.display.common import trend_figure
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.wording import count

_MOST_RELEASES = 30


def blocks(release: Release, choices: Choices) -> Iterator[Block]:
    if release.is_shareable:  # the report is of one release
        return
    yield Heading("History")
    history = release.table("release_history").sort_values("release_id").tail(_MOST_RELEASES)
    history["x"] = pd.to_datetime(history["published_at"], utc=True)
    aurocs = history[["release_id", "x"]].merge(
        release.table("metric_history", metric="auroc", validation=release.validation)
    )
    if aurocs["release_id"].nunique() > 1:
        x = alt.X("x:T", title="Published (UTC)", scale=alt.Scale(type="utc"), axis=alt.Axis(tickCount=5))
        yield trend_figure(release, aurocs, x, "AUROC", "by release")
    newest_first = history[::-1]
    counts = {
        "n_stays": "Stays",
        "n_events": "Events",
        "n_added": "Added",
        "n_removed": "Removed",
        "n_rescored": "Rescored",
    }
    rows = newest_first[["release_id"]].set_axis(["Release"], axis=1)
    rows = rows.join(newest_first[list(counts)].map(count).rename(columns=counts))
    yield Table("Releases", f"The latest {_MOST_RELEASES} at most, each against the one before it.", rows)
