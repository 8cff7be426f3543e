with fates as (
    select 'stays' as source, status, count(*) as n_rows
    from {{ ref('int_stay_row_fates') }}
    group by status
    union all
    {% if reads_records() %}
        select source, status, n_rows from {{ ref('int_record_counts') }}
    {% else %}
        select source, status, n_readings as n_rows
        from {{ ref('int_reading_counts') }}
        where source = 'measurements'
    {% endif %}
    union all
    select source, 'unmapped_code' as status, n_unmapped as n_rows
    from {{ source('landed', 'raw_sources') }}
    union all
    select source, 'left_out' as status, n_left_out as n_rows
    from {{ source('landed', 'raw_sources') }}
    union all
    select source, 'missing' as status, n_blank as n_rows
    from {{ source('landed', 'raw_sources') }}
)

select fates.source, fates.status, reasons.description, cast(sum(fates.n_rows) as bigint) as n_rows
from fates
inner join {{ ref('reasons') }} as reasons on fates.status = reasons.reason
where fates.n_rows > 0
group by fates.source, fates.status, reasons.description
