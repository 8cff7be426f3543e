with given as (
    {{ project_model('sepsimart_interventions', {
        'stay_id': 'string',
        'concept': 'string',
        'started_at': type_local_timestamp(),
        'ended_at': type_local_timestamp(),
        'rate': 'double',
    }) }}
)

select
    given.stay_id,
    given.concept,
    {{ hours_between('stays.time_zero', 'given.started_at') }} as start_hours,
    {{ hours_between('stays.time_zero', 'given.ended_at') }} as end_hours,
    given.rate
from given
inner join {{ ref('stg_project__stays') }} as stays on given.stay_id = stays.stay_id
