"""The arithmetic of suppression, on tables small enough to check by eye."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sepsimart.python_assets.sharing.cells import Ladder, blurred, grain, pools, round_to, shown_outcomes
from sepsimart.python_assets.sharing.ledger import MAIN, Group, Ledger


def shown(stays, events, totals=(True, True)):
    none = np.zeros(len(stays), dtype=bool)
    return [list(flags) for flags in shown_outcomes(np.array(stays), np.array(events), (none, none), totals)]


@pytest.mark.parametrize(
    ("stays", "events", "expected_stays", "expected_events"),
    [
        ([40, 50, 60], [10, 0, 60], [1, 1, 1], [1, 1, 1]),
        ([40, 50, 60], [9, 20, 30], [1, 1, 1], [0, 0, 1]),  # the total would give the 9 away
        ([40, 50, 60], [31, 20, 30], [1, 1, 1], [0, 0, 1]),  # 9 without the event
        ([40, 50, 60], [4, 6, 30], [1, 1, 1], [0, 0, 1]),  # 4 and 6 hide each other
        ([40, 50, 60], [4, 5, 30], [1, 1, 1], [0, 0, 0]),  # 4 and 5 add up to a small count
        ([40, 50, 60], [4, 0, 30], [1, 1, 1], [0, 1, 0]),  # hiding a zero would not help
        ([3, 50, 60], [0, 20, 30], [0, 0, 1], [0, 0, 1]),
    ],
)
def test_a_partition(stays, events, expected_stays, expected_events):
    assert shown(stays, events) == [expected_stays, expected_events]


def test_the_rows_do_not_add_up_to_a_hidden_total():
    assert shown([40, 50], [20, 20], totals=(False, False)) == [[0, 1], [0, 1]]


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), max_size=6))
def test_nothing_small_is_shown_or_left_over(cells):
    events, others = np.array([(10, 10), *cells]).T
    in_stays, in_events = map(np.array, shown(events + others, events))
    for counts, flags in ((events + others, in_stays), (events, in_events), (others, in_events)):
        assert not {*counts[flags], counts[~flags].sum()} & set(range(1, 10))


def test_sets_that_differ_by_a_few_stays():
    ledger = Ledger()
    assert ledger.admit(MAIN, Group(214, 51)) == (True, True)
    assert ledger.admit(MAIN, Group(215, 52)) == (False, False)
    assert ledger.admit(MAIN, Group(225, 52)) == (True, False)
    assert ledger.admit(MAIN, Group(244, 51)) == (True, True)
    assert ledger.admit("lactate", Group(100, 30)) == (True, True)
    assert ledger.admit("urea", Group(103, 30)) == (True, True)
    assert ledger.admit("lactate", Group(103, 30)) == (False, False)


def test_two_sides_do_not_add_up_to_a_set_that_is_hidden():
    ledger = Ledger()
    ledger.admit(MAIN, Group(1000, 300))
    assert ledger.admit(MAIN, Group(700, 210), Group(303, 90)) == (False, False)


def test_quintiles_are_held_against_tiers():
    ledger = Ledger()
    ledger.admit(MAIN, Group(300, 120))
    tiers = pd.DataFrame({"n_stays": [100, 100, 100], "n_events": [60, 40, 20]})
    fifths = pd.DataFrame({"n_stays": [60] * 5, "n_events": [40, 23, 22, 22, 13]})
    assert ledger.partition(tiers, "abc", "bei")[1].all()
    # Two fifths less the lowest third would be 20 stays with 3 events, and the top third less the top fifth has 7.
    assert list(ledger.partition(fifths, "vwxyz", "bei")[1]) == [True, False, False, False, False]


def test_a_ladder_takes_steps_of_none_or_many():
    ladder = Ladder([(0, 0), (40, 60)])
    assert [ladder.admit(cut) for cut in [(10, 0), (19, 20), (20, 20), (20, 55), (31, 40)]] == [1, 0, 1, 0, 0]


def test_pools():
    assert pools([5, 5, 12, 3, 7, 4]) == [1, 1, 2, 3, 3, 3]
    assert pools([4, 5]) == [0, 0]


@pytest.mark.parametrize("size", [20, 35, 109, 110, 1010])
def test_a_rounded_rate_fits_the_denominators_nearby(size):
    step = grain(size)
    for rate in set(round_to(np.arange(size + 1) / size, step)):
        assert all(rate in round_to(np.arange(n + 1) / n, step) for n in (size - 9, size + 9))


def test_a_blurred_share_hides_a_few_missing_values():
    assert list(blurred([135 / 135, 132 / 135, 129 / 135], 135)) == [1, 1, 1]
