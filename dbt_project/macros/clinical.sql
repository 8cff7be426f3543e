{# Whole hours since 1970: of the hour in which a moment lies, and of the first whole hour at or after it. #}
{% macro hour_floor(moment) %}cast(floor({{ epoch_seconds(moment) }} / 3600) as integer){% endmacro %}
{% macro hour_ceiling(moment) %}cast(ceil({{ epoch_seconds(moment) }} / 3600) as integer){% endmacro %}

{# Whether a set of definitions (see int_definitions) takes the published side of this rule. #}
{% macro follows(definitions, rule) %}{{ definitions }} in ('published', '{{ rule }}'){% endmacro %}

{# The total of a row of int_sofa_hours under a set of definitions, which is named at compile time. #}
{% macro hourly_total(definitions) -%}
{%- set respiration = {
    'published': '_published', 'device_without_flow': '_any_device', 'noninvasive_support': '_noninvasive'
}.get(definitions, '') -%}
{%- set labs = '_published' if definitions in ('published', 'labs_of_patient') else '' -%}
{%- set drugs = '_published' if definitions in ('published', 'drug_for_an_hour') else '' -%}
coalesce(respiration{{ respiration }}, 0) + coalesce(coagulation{{ labs }}, 0) + coalesce(liver{{ labs }}, 0)
+ coalesce(cardiovascular{{ drugs }}, 0) + coalesce(cns, 0) + coalesce(renal{{ labs }}, 0)
{%- endmacro %}

{# The sets of definitions whose hourly scores are not those of mimic_code. #}
{% macro hourly_variants() -%}
{{ return(['published', 'device_without_flow', 'noninvasive_support', 'drug_for_an_hour', 'labs_of_patient']) }}
{%- endmacro %}

{# An organ that was not measured adds nothing to the total. #}
{% macro sofa_total() -%}
coalesce(respiration, 0) + coalesce(coagulation, 0) + coalesce(liver, 0)
+ coalesce(cardiovascular, 0) + coalesce(cns, 0) + coalesce(renal, 0)
{%- endmacro %}

{% macro n_organs_measured() -%}
{% for organ in ['respiration', 'coagulation', 'liver', 'cardiovascular', 'cns', 'renal'] -%}
cast({{ organ }} is not null as integer){{ ' + ' if not loop.last }}
{%- endfor %}
{%- endmacro %}

{% macro respiration_grade(ratio, is_supported) -%}
case
    when {{ is_supported }} and {{ ratio }} < 100 then 4
    when {{ is_supported }} and {{ ratio }} < 200 then 3
    when {{ ratio }} < 300 then 2
    when {{ ratio }} < 400 then 1
    else 0
end
{%- endmacro %}

{% macro urine_grade(ml_per_day) -%}
case when {{ ml_per_day }} < 200 then 4 when {{ ml_per_day }} < 500 then 3 when {{ ml_per_day }} >= 500 then 0 end
{%- endmacro %}

{# A number with the bit of this grade set in each named column, where `columns` have five bits each. #}
{% macro grade_bit(grade, columns, names) -%}
{%- set places = [] -%}
{%- for name in names %}{% do places.append(32 ** columns.index(name)) %}{% endfor -%}
(cast({{ places | sum }} as bigint) << ({{ grade }}))
{%- endmacro %}

{# The highest grade whose bit is set in the column at this place, or NULL. #}
{% macro highest_grade(bits, place) -%}
case
    {%- for grade in [4, 3, 2, 1, 0] %}
    when ({{ bits }} & {{ 2 ** (5 * place + grade) }}) > 0 then {{ grade }}
    {%- endfor %}
end
{%- endmacro %}
