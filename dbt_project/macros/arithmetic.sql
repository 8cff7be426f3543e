{# A sum that does not depend on the order of the rows, as one of floating-point numbers would. #}
{% macro exact_sum(term) -%}
cast(sum(cast({{ term }} as decimal(38, 24))) as double)
{%- endmacro %}

{# The distance outside a normal range, rounded so that readings equally far below and above it tie. #}
{% macro distance_outside(value, low, high) -%}
{{ rounded('greatest(' ~ low ~ ' - ' ~ value ~ ', ' ~ value ~ ' - ' ~ high ~ ', 0)', 9) }}
{%- endmacro %}

{# A value in the canonical unit. It is rounded, so that one amount gives the same number from any unit. #}
{% macro to_canonical(value, unit) -%}
{{ rounded('(' ~ value ~ ' - ' ~ unit ~ '.subtract_first) * ' ~ unit ~ '.multiply_by / ' ~ unit ~ '.divide_by', 12) }}
{%- endmacro %}

{# The same, but a value that is in that unit already keeps every digit. #}
{% macro in_canonical_unit(value, unit) -%}
case
    when {{ unit }}.multiply_by = 1 and {{ unit }}.divide_by = 1 then {{ value }}
    else {{ to_canonical(value, unit) }}
end
{%- endmacro %}

{# The query must have the columns plausible_low and plausible_high. #}
{% macro is_implausible(value) -%}
({{ value }} < plausible_low or {{ value }} > plausible_high)
{%- endmacro %}

{% macro logistic(log_odds) -%}
1 / (1 + exp(-({{ log_odds }})))
{%- endmacro %}

{# The event rate of a group of rows of `stays`, weighted for censoring. #}
{% macro event_rate(stays) -%}
{{ exact_sum(stays ~ '.weight * ' ~ stays ~ '.outcome') }} / {{ exact_sum(stays ~ '.weight') }}
{%- endmacro %}
