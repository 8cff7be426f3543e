"""The outcome's direction and follow-up."""

import numpy as np
import pytest

from tests.support.drafts import confirmed, people

DIED = people()["died"]
DAYS = np.arange(60) % 20 + 1


def with_outcome(**columns):
    return people().drop(columns="died").assign(**columns)


@pytest.mark.parametrize(
    ("name", "event", "other"),
    [("alive", "0", "1"), ("non_survivor", "1", "0"), ("status", "dead", "not dead"), ("event_free", "no", "yes")],
)
def test_which_code_is_the_event(init, name, event, other):
    outcome = confirmed(init("a.csv", a=with_outcome(**{name: DIED.map({1: event, 0: other})}))).outcome
    assert (outcome.positive, outcome.negative) == ([event], [other])


@pytest.mark.parametrize(
    ("name", "event", "other"),
    [("survival_status", 1, 0), ("status", 0, 1), ("died", 1, 2), ("dead_or_alive", 1, 0)],
)
def test_a_direction_that_is_in_doubt_is_not_guessed(init, name, event, other):
    draft = init("a.csv", a=with_outcome(**{name: DIED.map({1: event, 0: other})})).read_text("utf-8")
    assert "  positive: [CONFIRM]" in draft


def test_an_unknown_outcome_is_not_survival(init):
    study = confirmed(
        init("a.csv", a=with_outcome(status=np.resize(["Dead", "Alive", "Alive", "Lost to follow-up"], 60)))
    )
    assert (study.outcome.negative, study.stays.missing) == (["alive"], ["lost to follow-up"])


@pytest.mark.parametrize(
    ("columns", "keys"),
    [
        ({"died": DIED, "fu_days": DAYS + 200 * (1 - DIED)}, ("fu_days", 90, "censored")),
        ({"death_28d": DIED, "days": DAYS + 200 * (1 - DIED)}, ("days", 28, "censored")),
        ({"hospital_death": DIED, "days": DAYS + 200, "los": DAYS}, ("los", None, "competing")),
        ({"hospital_death": DIED, "icu_los": DAYS}, (None, None, None)),
        ({"died": DIED, "survival": np.where(DIED, DAYS, -1)}, (None, None, None)),
    ],
)
def test_why_follow_up_ends_is_asked(init, columns, keys):
    file = init("a.csv", a=with_outcome(**columns))
    assert "without_event: CONFIRM " in file.read_text("utf-8")
    outcome = confirmed(file).outcome
    assert (outcome.days, outcome.horizon_days, outcome.without_event) == keys


def test_a_date_of_death_needs_no_column_of_codes(init):
    dates = {"admitted": "2 Jan 2025", "last_seen": "9 Mai 2025", "date_of_death": DIED.map({1: "9 Mär 2025"})}
    outcome = confirmed(init("a.csv", a=with_outcome(**dates))).outcome
    assert (outcome.column, outcome.event_date, outcome.last_contact) == (None, "date_of_death", "last_seen")


def test_death_in_hospital_by_its_dates(init):
    dates = {"admitted": "2025-01-02", "discharged": "2025-01-09", "death_date": DIED.map({1: "2025-01-09"})}
    study = confirmed(init("a.csv", a=with_outcome(died_in_hospital=DIED, **dates)))
    found = (study.stays.time_zero, study.outcome.event_date, study.outcome.last_contact, study.outcome.without_event)
    assert found == ("admitted", "death_date", "discharged", "competing")
