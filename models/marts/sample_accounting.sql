with counted as (
    select
        members.analysis_set,
        count(*) as n_stays,
        count(distinct stays.patient_id) as n_patients,
        count(case when stays.outcome = 1 or members.analysis_set = 'event_in_window' then 1 end) as n_events,
        {{ event_rate('stays') }} as event_rate
    from {{ ref('int_set_members') }} as members
    inner join {{ ref('stays') }} as stays on members.stay_id = stays.stay_id
    group by members.analysis_set
)

select
    analysis_sets.analysis_set,
    coalesce(counted.n_stays, 0) as n_stays,
    coalesce(counted.n_events, 0) as n_events,
    coalesce(counted.n_patients, 0) as n_patients,
    analysis_sets.description,
    counted.event_rate
from {{ ref('analysis_sets') }} as analysis_sets
left join counted on analysis_sets.analysis_set = counted.analysis_set
-- A sample is listed only where one was drawn.
where counted.analysis_set is not null or analysis_sets.analysis_set not like '%sample'
