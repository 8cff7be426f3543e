"""The input gate's question: what does it mean when follow-up ends early without the event?"""

import pandas as pd

from sepsimart.expectations.check import Check, Evidence
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.study.schema import Study

MAX_ASSUMED_CENSORED = 0.2


def _is_left_open(study: Study) -> bool:
    return study.outcome.has_follow_up and not (study.outcome.without_event or study.outcome.competing)


def _early_share(evidence: Evidence) -> pd.DataFrame:
    rows = evidence.query(
        """
        select count_if(outcome_status = 'censored') / count(*) as observed
        from stays where outcome_status in ('no_event', 'censored') having count(*) > 0
        """
    )
    return rows.assign(at_most=MAX_ASSUMED_CENSORED)


def _ask(evidence: Evidence, failed: pd.DataFrame) -> str:
    horizon = evidence.study.outcome.horizon_days
    end = f"day {horizon:g}" if horizon else "the last event"
    return (
        f"{evidence.study.file.name}: {failed['observed'].sum():.0%} of the stays without an event end before {end}, "
        "and the data cannot tell why. Set `outcome.without_event` to `competing` if the event could then no longer "
        "happen (a discharge, where the outcome is death in hospital), or to `censored` if contact was lost"
        f"{'' if horizon else ' (then set `outcome.horizon_days` too)'}. "
        "If the file tells the two apart, list the codes of the first under `outcome.competing`."
    )


EARLY_ENDS_ARE_EXPLAINED = Check(
    "early_ends_are_explained",
    "The share of stays without an event whose follow-up ends early, where the study does not say why",
    _early_share,
    _ask,
    applies=_is_left_open,
    error=InputError,
)
