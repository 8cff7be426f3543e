with anchors as (
    select
        hour,
        baseline,
        lag(hour) over (order by hour) as hour_before,
        lead(hour) over (order by hour) as hour_after
    from {{ source('course', 'course_fits') }}
)

select
    stays.stay_id,
    stays.last_hour,
    anchors.hour,
    anchors.baseline,
    coalesce(
        case
            when stays.last_hour < anchors.hour
                then cast(stays.last_hour - anchors.hour_before as double) / (anchors.hour - anchors.hour_before)
            else cast(anchors.hour_after - stays.last_hour as double) / (anchors.hour_after - anchors.hour)
        end,
        1
    ) as share
from {{ ref('int_course_stays') }} as stays
cross join anchors
where
    stays.last_hour > coalesce(anchors.hour_before, 0)
    and stays.last_hour < coalesce(anchors.hour_after, stays.last_hour + 1)
