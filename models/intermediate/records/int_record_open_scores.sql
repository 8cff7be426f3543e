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
        max(states.observed_at) as observed_at,
        max_by(states.support, states.observed_at) as support
    from {{ ref('int_support_states') }} as states
    inner join windows on states.stay_id = windows.stay_id and states.any_device = windows.is_published
    where {{ epoch_seconds('states.observed_at') }} < windows.window_end
    group by windows.stay_id, windows.window_end
)

-- Whether a gas was taken on a ventilator depends on the next entry, if that comes within 14 hours.
select
    gases.stay_id,
    'respiration' as organ,
    {{ epoch_seconds('gases.observed_at') }} as open_from,
    last_states.window_end
from {{ ref('pf_ratios') }} as gases
inner join last_states on gases.stay_id = last_states.stay_id and gases.observed_at >= last_states.observed_at
where
    gases.pf_ratio < 200
    and last_states.support in ('invasive', 'noninvasive')
    and {{ epoch_seconds('last_states.observed_at') }} > last_states.window_end - 14 * 3600

union all

-- A drug counts from its start, provided that it goes on for an hour.
select
    infusions.stay_id,
    'cardiovascular' as organ,
    {{ epoch_seconds('infusions.run_started_at') }} as open_from,
    windows.window_end
from {{ ref('int_infusions') }} as infusions
inner join windows on infusions.stay_id = windows.stay_id and windows.is_published
where infusions.grade is not null and {{ epoch_seconds('infusions.run_started_at') }} > windows.window_end - 3600
