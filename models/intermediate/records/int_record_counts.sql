with ranges as (
    select marker as concept, plausible_low, plausible_high from {{ ref('marker_catalogue') }}
    union all
    -- Far above any dose, in ug/kg/min. A rate in a wrong unit is out by a factor of 60 or more.
    select doses.concept, 0 as plausible_low, doses.plausible_high
    from (
        values ('norepinephrine', 5), ('epinephrine', 5), ('dopamine', 100), ('dobutamine', 100)
    ) as doses (concept, plausible_high)
)

select
    fates.source,
    fates.concept,
    fates.status,
    count(*) as n_rows,
    count(case when fates.value not between ranges.plausible_low and ranges.plausible_high then 1 end) as n_implausible,
    min(fates.row_number) as first_row_number
from {{ ref('int_record_fates') }} as fates
left join ranges on fates.concept = ranges.concept
group by fates.source, fates.concept, fates.status
