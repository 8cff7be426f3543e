with starts as (
    select distinct patient_id, started_at, cast(date_trunc('day', started_at) as {{ type_local_timestamp() }}) as day
    from {{ ref('int_antibiotics') }}
),

candidates as (
    select
        starts.patient_id,
        starts.started_at as antibiotic_at,
        cultures.culture_id,
        cultures.taken_at as culture_at,
        cultures.has_time,
        cultures.specimen,
        cultures.is_positive,
        cultures.is_body_fluid,
        cultures.taken_at < starts.started_at or (not cultures.has_time and cultures.taken_at = starts.day)
            as is_culture_first
    from starts
    inner join {{ ref('int_cultures') }} as cultures
        on
            starts.patient_id = cultures.patient_id
            and cultures.taken_at between starts.day - interval 72 hours and starts.started_at + interval 24 hours
    where
        not cultures.has_time
        or (cultures.taken_at >= starts.started_at - interval 72 hours and cultures.taken_at <> starts.started_at)
),

ranked as (
    select
        candidates.*,
        rules.body_fluids_only,
        row_number() over (
            partition by candidates.patient_id, candidates.antibiotic_at, rules.body_fluids_only
            order by
                candidates.is_culture_first desc,
                cast(candidates.culture_at as date) asc,
                candidates.has_time desc,
                candidates.culture_at asc,
                candidates.is_positive desc nulls last,
                length(candidates.culture_id) asc,
                candidates.culture_id asc
        ) as place
    from candidates
    cross join (values (false), (true)) as rules (body_fluids_only)
    where candidates.is_body_fluid or not rules.body_fluids_only
)

select
    patient_id,
    antibiotic_at,
    body_fluids_only,
    culture_at,
    specimen,
    is_positive,
    case when is_culture_first then culture_at else antibiotic_at end as suspected_at
from ranked
where place = 1
