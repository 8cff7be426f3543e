with given as (
    {{ project_model('sepsimart_outcomes', {
        'stay_id': 'string',
        'status': 'string',
        'followed_until': type_local_timestamp(),
    }) }}
),

timed as (
    select
        given.stay_id,
        given.status,
        floor({{ epoch_seconds('given.followed_until') }} / 86400)
        - floor({{ epoch_seconds('stays.time_zero') }} / 86400) as days,
        {{ hours_between('stays.time_zero', 'given.followed_until') }} as hours,
        {{ epoch_seconds('given.followed_until') }} % 86400 = 0 as is_bare_date
    from given
    inner join {{ ref('stg_project__stays') }} as stays on given.stay_id = stays.stay_id
)

select
    stay_id,
    'outcome' as event,
    coalesce(status, 'unknown') as status,
    cast(days as double) as days,
    -- A date without a time of day counts in whole days, as it does in a cohort file.
    case when is_bare_date then days * 24 else hours end as hours
from timed
