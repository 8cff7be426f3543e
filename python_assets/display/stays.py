"""The only queries of tables that have a row per stay. Each gives a bounded number of rows."""

from dataclasses import dataclass

import duckdb
import pandas as pd

LIST_LENGTH, SAMPLE_SIZE, N_BINS = 500, 300, 40
ORDERS = {
    "Highest risk first": "probability desc nulls last, risk_score desc nulls last",
    "Lowest risk first": "probability nulls last, risk_score nulls last",
    "Unscored first": "risk_score is not null, probability desc, risk_score desc",
    "By stay": "stay_id",
}
_OUTCOME = "case outcome when 1 then 'Event' when 0 then 'No event' else 'Not known' end"


@dataclass(frozen=True)
class Filters:
    """Conditions on the list of stays. An empty one matches every stay."""

    search: str = ""
    outcome_status: str = ""
    energy_tier: str = ""
    tipping_marker: str = ""
    stay_id: str = ""


class Stays:
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection

    def _query(self, sql: str, **parameters: object) -> pd.DataFrame:
        return self.connection.execute(sql, parameters).df()

    def scorers(self) -> set[str]:
        return set(self._query("select distinct scorer from scores")["scorer"])

    def listing(self, scorer: str, filters: Filters, order: str) -> pd.DataFrame:
        """The first stays in this order, after any whose id is the search. `n_matching` counts all that match."""
        return self._query(
            f"""
            select stay_id, patient_id, outcome_status, risk_score, probability, in_sample, n_imputed,
                bei, coverage, energy_tier, tipping_marker, unscored_reason, count(*) over () as n_matching
            from stays
            left join (from scores where scorer = $scorer) using (stay_id)
            left join index_scores using (stay_id)
            where (contains(lower(stay_id), lower($search)) or contains(lower(patient_id), lower($search)))
                and $outcome_status in ('', outcome_status)
                and $energy_tier in ('', energy_tier)
                and $tipping_marker in ('', tipping_marker)
                and $stay_id in ('', stay_id)
            order by stay_id <> $search, lower(stay_id) <> lower($search), lower(patient_id) <> lower($search),
                {ORDERS[order]}, stay_id
            limit {LIST_LENGTH}
            """,
            scorer=scorer,
            **vars(filters),
        )

    def explanation(self, scorer: str, stay_id: str) -> pd.DataFrame:
        return self._query("from explanations where scorer = $scorer and stay_id = $stay", scorer=scorer, stay=stay_id)

    def markers(self, stay_id: str) -> pd.DataFrame:
        """Every marker of the panel, observed or not, beside the cohort's spread."""
        return self._query(
            """
            select marker, value, qualifier, lower_quartile, median, upper_quartile
            from markers
            left join (from marker_values where stay_id = $stay) using (marker)
            left join (from input_quality where role = 'marker') on field = marker
            """,
            stay=stay_id,
        )

    def issues(self, most: int, *, stay_id: str = "", field: str = "") -> pd.DataFrame:
        """The first cells that were set aside, `most` of each variable and reason. `n_cells` counts them all."""
        return self._query(
            """
            select stay_id, field, raw_value, unknown_unit, reason, description, is_fault, file, row_number,
                count(*) over () as n_cells
            from input_issues join reasons using (reason)
            where $stay in ('', stay_id) and $field in ('', field)
            qualify row_number() over (partition by field, reason order by file, row_number) <= $most
            order by not is_fault, field, reason, file, row_number
            """,
            most=most,
            stay=stay_id,
            field=field,
        )

    def fields_set_aside(self) -> list[str]:
        return list(self._query("select distinct field from input_issues where field is not null order by 1")["field"])

    def counts_around(self, scorer: str, risk_score: float) -> tuple[int, int]:
        """How many scored stays have a lower, and how many a higher risk score."""
        sql = "select count_if(risk_score < $2), count_if(risk_score > $2) from scores where scorer = $1"
        [(lower, higher)] = self.connection.execute(sql, [scorer, risk_score]).fetchall()
        return lower, higher

    def tier_sizes(self) -> dict[str, int]:
        """Under the final fit."""
        sql = "select energy_tier, count(*) from index_scores where energy_tier is not null group by 1"
        return dict(self.connection.execute(sql).fetchall())

    def distribution(self, scorer: str, *, as_index: bool) -> pd.DataFrame:
        """Stays by outcome and band of the probability, or of the index."""
        return self._query(
            f"""
            with scored as (
                select {"1 - risk_score" if as_index else "probability"} as x, {_OUTCOME} as series
                from scores join stays using (stay_id) where scorer = $scorer and x is not null
            ),
            span as (select min(x) as start, greatest(max(x) - min(x), 0.01) / {N_BINS} as step from scored)
            select series, start + step * least(floor((x - start) / step), {N_BINS - 1}) as low,
                low + step as high, count(*) as n_stays
            from scored, span group by all order by all
            """,
            scorer=scorer,
        )

    def explained_sample(self, scorer: str) -> pd.DataFrame:
        """The terms of a fixed sample of the stays that the fit did not see."""
        return self._query(
            f"""
            select term, contribution, value, level, is_imputed
            from explanations
            where scorer = $scorer and term <> 'baseline' and stay_id in (
                select stay_id from scores where scorer = $scorer and not in_sample
                order by md5(stay_id) limit {SAMPLE_SIZE}
            )
            order by stay_id, term
            """,
            scorer=scorer,
        )

    def pair_sample(self, marker_a: str, marker_b: str) -> pd.DataFrame:
        return self._query(
            f"""
            select a.value as x, b.value as y, {_OUTCOME} as series
            from marker_values as a join marker_values as b using (stay_id) join stays using (stay_id)
            where a.marker = $a and b.marker = $b
            order by md5(stay_id) limit {SAMPLE_SIZE}
            """,
            a=marker_a,
            b=marker_b,
        )
