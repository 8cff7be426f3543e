{# Each metric's estimate and interval side by side, for a query that groups the table of metrics. #}
{% macro metric_columns(names) -%}
{% for name in names -%}
max(case when metric = '{{ name }}' then estimate end) as {{ name }},
max(case when metric = '{{ name }}' then ci_low end) as {{ name }}_ci_low,
max(case when metric = '{{ name }}' then ci_high end) as {{ name }}_ci_high,
{% endfor -%}
max(n_stays) as n_stays,
max(n_events) as n_events
{%- endmacro %}
