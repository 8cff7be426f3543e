{{ config(materialized='ephemeral') }}

with episodes as (
    select stay_id, concept, started_at, ended_at, rate
    from {{ ref('core_record_treatments') }}
    where rate is not null
    union all
    select stay_id, concat('support:', support) as concept, started_at, ended_at, cast(null as double) as rate
    from {{ ref('ventilation_episodes') }}
)

select
    episodes.stay_id,
    episodes.concept,
    {{ hours_between('stays.time_zero', 'episodes.started_at') }} as start_hours,
    {{ hours_between('stays.time_zero', 'episodes.ended_at') }} as end_hours,
    episodes.rate
from episodes
inner join {{ ref('int_record_stays') }} as stays on episodes.stay_id = stays.stay_id
