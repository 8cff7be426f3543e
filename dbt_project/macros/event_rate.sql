{# The event rate of a group of rows of `stays`, weighted for censoring. #}
{% macro event_rate(stays) -%}
{{ exact_sum(stays ~ '.weight * ' ~ stays ~ '.outcome') }} / {{ exact_sum(stays ~ '.weight') }}
{%- endmacro %}
