with observed as (
    select taken.position, count(*) as n_markers
    from {{ ref('int_values') }} as taken
    inner join {{ study('fields') }} as fields on taken.field_id = fields.field_id
    where fields.in_panel and not taken.is_later
    group by taken.position
),

facts as (
    select
        stays.stay_id,
        stays.position,
        outcomes.outcome is not null as is_known,
        coalesce(observed.n_markers, 0) = settings.panel_size as is_complete,
        cast(coalesce(observed.n_markers, 0) as double) / greatest(settings.panel_size, 1) >= settings.min_coverage
            as is_covered,
        outcomes.outcome_status = 'ended_in_window' and stays.had_event = 1 as is_early_event
    from {{ ref('int_stays') }} as stays
    inner join {{ ref('int_outcomes') }} as outcomes on stays.position = outcomes.position
    left join observed on stays.position = observed.position
    cross join {{ study('settings') }} as settings
)

select
    stay_id,
    position,
    true as in_all,
    is_known as in_outcome_known,
    is_covered as in_scored,
    is_known and is_covered as in_index,
    is_known and is_complete as in_complete_case,
    is_early_event as in_event_in_window
from facts
