select
    cast(
        sum(
            case
                when abs(times.hours) > greatest(168, 2 * coalesce(settings.later_to, settings.window_to))
                    then cells.n_cells
                else 0
            end
        ) as double
    ) / sum(cells.n_cells) as share_far_off
from {{ ref('stg_values') }} as cells
inner join {{ source('landed', 'study_settings') }} as settings on cells.field_id = settings.time_field_id
inner join {{ ref('stg_reading_times') }} as times on cells.raw_value = times.raw_time
where cells.status = 'used'
