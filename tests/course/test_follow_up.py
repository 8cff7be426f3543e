"""The outcome and its weight at each hour, against hand calculations."""

import numpy as np
import pandas as pd

from sepsimart.python_assets.scorers.course.follow_up import every_hour, outcomes_at

NAN = np.nan
STAYS = pd.DataFrame(
    [
        (2.5, "event", NAN, 1, NAN),
        (3.5, "censored", NAN, NAN, NAN),
        (5, "competing", NAN, 0, NAN),
        (6, "event", NAN, 1, NAN),
        (30, "event", 1, NAN, 1),
        (40, "censored", 0, NAN, 1),
    ],
    columns=["end_hours", "ending", "outcome", "early_outcome", "weight"],
)


def at(hour, rows, within_hours=None, stays=STAYS):
    return outcomes_at(stays, np.array(rows), np.full(len(rows), hour), 10, within_hours)


def test_those_who_outlast_a_lost_stay_stand_in_for_it():
    outcome, weight = at(2, range(6))
    np.testing.assert_array_equal(outcome, [1, NAN, 0, 1, 1, 0])
    np.testing.assert_allclose(weight, [1, NAN, 1.25, 1.25, 1.25, 1.25])
    np.testing.assert_allclose(at(4, [2, 3, 4, 5])[1], 1)


def test_the_weights_of_the_whole_window_carry_over():
    """The last stay stands in for one that was lost after the window, so five outlast the one lost in it."""
    _, weight = at(2, [2, 5], stays=STAYS.assign(weight=[NAN] * 4 + [1, 2]))
    np.testing.assert_allclose(weight, [1.2, 2.4])


def test_the_next_hours_hold_their_first_moment_and_not_their_last():
    outcome, weight = at(2, range(6), within_hours=4)
    np.testing.assert_array_equal(outcome, [1, NAN, 0, 0, 0, 0])
    np.testing.assert_allclose(weight, [1, NAN, 1.25, 1.25, 1.25, 1.25])
    np.testing.assert_array_equal(at(6, [3, 4], within_hours=4)[0], [1, 0])
    np.testing.assert_array_equal(at(1, [0, 1], within_hours=2), [[1, 0], [1, 1]])


def test_an_event_without_a_time_is_not_known_to_be_near_or_far():
    np.testing.assert_array_equal(at(2, [4, 5], 4, STAYS.assign(end_hours=NAN))[0], [NAN, 0])


def test_every_hour():
    rows, hours = every_hour(np.array([7, 0, 2]), np.array([1, 1, 2]), 3)
    assert list(zip(rows, hours, strict=True)) == [(0, 1), (0, 4), (0, 7), (2, 2)]
