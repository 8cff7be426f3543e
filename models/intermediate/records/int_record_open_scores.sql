{{ config(materialized='ephemeral') }}

with windows as (
    select
        stays.stay_id,
        settings.definitions = 'published' as is_published,
        {{ epoch_seconds('stays.time_zero') }} + settings.window_to * 3600 as window_end
    from {{ ref('int_record_stays') }} as stays
    cross join {{ study('settings') }} as settings
),

last_states as (
    select
        windows.stay_id,
        windows.window_end,
        windows.is_published,
        max(states.observed_at) as observed_at,
        max_by(states.support, states.observed_at) as support
    from {{ ref('int_support_states') }} as states
    inner join windows on states.stay_id = windows.stay_id and states.any_device = windows.is_published
    where {{ epoch_seconds('states.observed_at') }} < windows.window_end
    group by windows.stay_id, windows.window_end, windows.is_published
),

pending as (
    -- A gas since the last charted state is taken to be in that state. The next entry could still say otherwise.
    select
        gases.stay_id,
        {{ hour_ceiling('gases.observed_at') }} as first_hour,
        last_states.window_end,
        {{ respiration_grade(rounded('gases.pf_ratio', 1), 'true') }} as respiration,
        cast(null as integer) as cardiovascular
    from {{ ref('pf_ratios') }} as gases
    inner join last_states on gases.stay_id = last_states.stay_id and gases.observed_at >= last_states.observed_at
    where
        (last_states.support = 'invasive' or (last_states.support = 'noninvasive' and last_states.is_published))
        and {{ epoch_seconds('last_states.observed_at') }} > last_states.window_end - 14 * 3600
    union all
    -- A drug that is running is taken to go on for its hour.
    select
        infusions.stay_id,
        {{ hour_floor('infusions.started_at') }} + 1 as first_hour,
        windows.window_end,
        cast(null as integer) as respiration,
        infusions.grade as cardiovascular
    from {{ ref('int_infusions') }} as infusions
    inner join windows on infusions.stay_id = windows.stay_id
    where
        {{ epoch_seconds('infusions.run_started_at') }} > windows.window_end - 3600
        and {{ hour_floor('infusions.started_at') }} < {{ hour_floor('infusions.ended_at') }}
),

hours as (
    select
        stay_id,
        respiration,
        cardiovascular,
        {{ each_integer('first_hour', 'cast(ceil(window_end / 3600) as integer) - 1') }} as clock_hour
    from pending
    where first_hour < window_end / 3600
)

select
    stay_id,
    {{ from_epoch_seconds('cast(clock_hour as bigint) * 3600') }} as ends_at,
    max(respiration) as respiration,
    max(cardiovascular) as cardiovascular
from hours
group by stay_id, clock_hour
