"""The dashboard's queries of the clinical tables, which have rows per stay and are never shared."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import duckdb
import pandas as pd

from sepsimart.python_assets.display.stays import LIST_LENGTH

GROUPS = {"": "All", "sepsis": "Sepsis", "shock": "Septic shock", "none": "No sepsis"}


@dataclass(frozen=True)
class Timeline:
    stay_id: str
    admitted_at: pd.Timestamp
    hours: pd.DataFrame
    events: pd.DataFrame
    """Its rows of `stay_events`, and its episodes of ventilation."""
    orders: pd.DataFrame
    """The rows of `suspected_infections` for the antibiotics among the events."""
    sepsis: "pd.Series[Any] | None"
    can_show_sepsis: bool

    def hour(self, moment: Any) -> Any:
        """Hours since admission to the ICU, of a time or a column of times."""
        return (moment - self.admitted_at) / pd.Timedelta(hours=1)


@dataclass(frozen=True)
class Timelines:
    connection: duckdb.DuckDBPyConnection

    def counts(self) -> "pd.Series[int]":
        n_shock = "if(count(has_shock) = count(onset_at), count(shock_at), null)"
        counted = f"count(*) as n_stays, count(onset_at) as n_sepsis, {n_shock} as n_shock"
        return self._query(f"select {counted} from sofa_first_day left join sepsis3 using (stay_id)").iloc[0]

    @cached_property
    def can_show_sepsis(self) -> bool:
        """Whether the records have both antibiotics and cultures, without which no stay can be found septic."""
        return {"antibiotic", "culture"} <= set(self._query("select distinct kind from stay_events")["kind"])

    def listing(self, search: str, group: str) -> pd.DataFrame:
        """The first stays: the one whose id is the search, then the septic ones. `n_matching` counts all that match."""
        return self._query(
            f"""
            select stay_id, if(onset_at is null, null, shock_at is not null) as has_shock,
                days.sofa, days.n_organs_measured, count(*) over () as n_matching,
                epoch(onset_at - started_at) / 3600 as onset_hour
            from sofa_first_day as days
            join (from stay_events where kind = 'stay') using (stay_id)
            left join sepsis3 using (stay_id)
            where contains(lower(stay_id), lower($search)) and case $group
                when 'sepsis' then onset_at is not null when 'shock' then has_shock when 'none' then onset_at is null
                else true end
            order by stay_id <> $search, lower(stay_id) <> lower($search), onset_at is null, stay_id
            limit {LIST_LENGTH}
            """,
            search=search,
            group=group,
        )

    def of(self, stay_id: str) -> Timeline:
        events = self._query(
            """
            select kind, name, started_at, ended_at, value from stay_events where stay_id = $stay
            union all
            select 'ventilation', support, started_at, ended_at, null from ventilation_episodes
            where stay_id = $stay and support in ('invasive', 'noninvasive')
            order by started_at, kind, name
            """,
            stay=stay_id,
        )
        orders = self._query(
            """
            from suspected_infections semi join (from stay_events where stay_id = $stay and kind = 'antibiotic') as e
                on suspected_infections.patient_id = e.patient_id and antibiotic_at = e.started_at
            order by order_number
            """,
            stay=stay_id,
        )
        hours = self._query("from sofa_hourly where stay_id = $stay order by hour", stay=stay_id)
        sepsis = self._query("from sepsis3 where stay_id = $stay", stay=stay_id)
        admitted_at = events.loc[events["kind"] == "stay", "started_at"].iloc[0]
        row = sepsis.iloc[0] if len(sepsis) else None
        return Timeline(stay_id, admitted_at, hours, events, orders, row, self.can_show_sepsis)

    def _query(self, sql: str, **parameters: object) -> pd.DataFrame:
        return self.connection.execute(sql, parameters).df()
