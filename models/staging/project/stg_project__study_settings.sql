{{ config(materialized='table') }}

{% set window = var('sepsimart_window_hours', [0, 24]) %}
{% set is_competing = var('sepsimart_without_event', 'censored') == 'competing' %}
{% if not (is_competing or var('sepsimart_without_event', 'censored') == 'censored') %}
    {{ exceptions.raise_compiler_error('sepsimart_without_event must be censored or competing.') }}
{% endif %}

select
    {{ number_setting('The first of sepsimart_window_hours', window[0]) }} as window_from,
    {{ number_setting('The second of sepsimart_window_hours', window[1]) }} as window_to,
    cast(null as double) as later_from,
    cast(null as double) as later_to,
    {{ number_setting('sepsimart_horizon_days', var('sepsimart_horizon_days', none)) }} as horizon_days,
    '{{ 'competing' if is_competing else 'censored' }}' as without_event,
    cast(null as double) as as_of_day,
    false as counts_readings,
    count(*) as panel_size,
    cast(0.6 as double) as min_coverage
from {{ ref('stg_project__study_fields') }}
where in_panel
