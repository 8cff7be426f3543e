{{ config(materialized='table') }}

{% set window = var('sepsimart_window_hours', [0, 24]) %}

select
    {{ number_setting('The first of sepsimart_window_hours', window[0]) }} as window_from,
    {{ number_setting('The second of sepsimart_window_hours', window[1]) }} as window_to,
    cast(null as double) as later_from,
    cast(null as double) as later_to,
    {{ number_setting('sepsimart_horizon_days', var('sepsimart_horizon_days', none)) }} as horizon_days,
    {{ choice_setting('sepsimart_without_event', ['censored', 'competing']) }} as without_event,
    cast(null as double) as as_of_day,
    false as counts_readings,
    count(*) as panel_size,
    cast(0.6 as double) as min_coverage
from {{ ref('stg_project__study_fields') }}
where in_panel
