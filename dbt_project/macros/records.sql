{% macro record_format() %}{{ return(env_var('SEPSIMART_DBT_SOURCE', 'project')) }}{% endmacro %}
{% macro reads_records() %}{{ return(sepsimart.record_format() not in ('project', 'files')) }}{% endmacro %}

{# The stays, readings, treatments, prescriptions or cultures of the format in use. #}
{% macro of_format(name) %}{{ return(ref('sepsimart', 'stg_' ~ sepsimart.record_format() ~ '__' ~ name)) }}{% endmacro %}

{# The values of the study's variables, each timed and with the reason where it cannot be used. #}
{% macro variable_readings() -%}
{{ return(ref('sepsimart', 'int_record_readings' if sepsimart.reads_records() else 'stg_files__readings')) }}
{%- endmacro %}

{# These columns of a source's rows, with the ids of their stay. A row of no known stay or patient is set aside. #}
{% macro with_their_stays(rows, columns) -%}
select
    given.source,
    given.file_number,
    given.row_number,
    coalesce(stays.patient_id, given.patient_id) as patient_id,
    coalesce(stays.admission_id, given.admission_id) as admission_id,
    stays.stay_id,
    {% for column in columns.split() -%}
    given.{{ column }},
    {% endfor -%}
    case
        when stays.stay_id is not null or (given.stay_id is null and patients.patient_id is not null) then given.status
        else 'outside_cohort'
    end as status
from {{ rows }} as given
left join {{ ref('stg_records__stays') }} as stays on given.stay_id = stays.stay_key
left join (select distinct patient_id from {{ ref('stg_records__stays') }}) as patients
    on given.patient_id = patients.patient_id
{%- endmacro %}

{# A parsed date or time, on the clock that the stay began by. A change of the clocks then alters no interval. #}
{% macro on_clock_of(stays, stamps) -%}
{{ from_epoch_seconds(
    '(' ~ stamps ~ '.day_number * 86400 + coalesce(' ~ stamps ~ '.clock_seconds, 0)'
    ~ ' - coalesce(' ~ stamps ~ '.zone_seconds - ' ~ stays ~ '.zero_zone, 0))'
) }}
{%- endmacro %}

{% macro day_of(moment) %}floor({{ epoch_seconds(moment) }} / 86400){% endmacro %}
