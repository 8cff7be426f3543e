"""One stay's risk hour by hour, with the readings behind it."""

from collections.abc import Iterator, Sequence

import pandas as pd
from scipy.special import expit

from sepsimart.python_assets.analyses.course.section import predicted_event
from sepsimart.python_assets.display.blocks import Figure
from sepsimart.python_assets.display.charts.course import course
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.units import Quantities, convert
from sepsimart.python_assets.display.wording import number
from sepsimart.python_assets.scorers.course.by_hour import explain_by_hour


def query(release: Release, sql: str, parameters: Sequence[object] = ()) -> pd.DataFrame:
    assert release.stays is not None
    return release.stays.connection.execute(sql, parameters).df()


def term_name(release: Release, term: str) -> str:
    """A term of the course score is a variable, or a pair of them."""
    return " × ".join(map(release.name, term.split(" × ")))


def blocks(release: Release, stay_id: str) -> Iterator[Figure]:
    """Nothing where the stay has no course score."""
    if not release.ran("course"):
        return
    hours = query(release, "from trajectories where stay_id = ? order by hour", [stay_id])
    risk, index = (hours[hours["scorer"] == scorer] for scorer in ("course", "bei"))
    if risk.empty:
        return
    index = index.assign(value=1 - index["risk_score"], tipping=index["tipping_marker"].fillna("").map(release.name))
    readings = _readings(release, stay_id, int(risk["hour"].max()))
    terms = _terms(release, stay_id, set(readings["variable"]))
    readings["panel"] = readings["variable"].map(terms.groupby("term")["panel"].first())
    [threshold] = query(
        release,
        """
        select threshold from course_states
        where fold = coalesce((select fold from folds where repetition = 1 and stay_id = ?), 0)
        """,
        [stay_id],
    )["threshold"]
    fit = "that included this stay" if risk["in_sample"].any() else "that did not see this stay"
    caption = (
        f"The risk of {predicted_event(release)} by hours since time zero, from a fit {fit}. The dashed line is the "
        "alert threshold. Below are the readings of each marker that was measured, the most telling first: on orange "
        "while it raises the risk, and on blue while it lowers it."
    )
    chart = course(risk.assign(value=risk["probability"]), float(expit(threshold)), index, terms, readings)
    yield Figure("Its risk, hour by hour", caption, chart)


def _readings(release: Release, stay_id: str, last_hour: int) -> pd.DataFrame:
    """The markers' readings that were scored. One without a time is drawn at time zero."""
    readings = query(
        release,
        """
        select variable, coalesce(hours, 0) as hour, value from course_readings join markers on marker = variable
        where stay_id = ? and hour < ? order by all
        """,
        [stay_id, last_hour],
    )
    return convert(readings, Quantities("variable", readings="value"), release.conversions)


def _terms(release: Release, stay_id: str, measured: set[str]) -> pd.DataFrame:
    """The measured markers' contributions by hour, in order of their size at the last hour."""
    terms = explain_by_hour(lambda sql, parameters: query(release, sql, parameters), [stay_id])
    terms = terms[terms["term"].isin(measured)]
    last = terms.groupby("term")["contribution"].transform("last")
    panel = [
        f"{release.name_and_unit(term)}: {number(end, '+.2f')} at the end"
        for term, end in zip(terms["term"], last, strict=True)
    ]
    return terms.assign(panel=panel, size=-last.abs()).sort_values(["size", "term", "hour"])
