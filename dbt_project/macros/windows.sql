{# A window holds its first hour, and not the hour at which it ends. #}
{% macro in_window(hours, settings) -%}
({{ hours }} >= {{ settings }}.window_from and {{ hours }} < {{ settings }}.window_to)
{%- endmacro %}

{% macro in_later_window(hours, settings) -%}
coalesce({{ hours }} >= {{ settings }}.later_from and {{ hours }} < {{ settings }}.later_to, false)
{%- endmacro %}

{# A time since time zero in hours, given the key of the study file that names its column. #}
{% macro in_hours(elapsed, key) -%}
{{ elapsed }} * case {{ key }} when 'measurements.days' then 24 else 1 end
/ case {{ key }} when 'measurements.minutes' then 60 when 'measurements.seconds' then 3600 else 1 end
{%- endmacro %}

{# The offset from UTC at a local time in seconds since 1970, given its week's row of zone_offsets. #}
{% macro zone_offset(seconds, offsets) -%}
case when {{ seconds }} < {{ offsets }}.changes_at
then {{ offsets }}.seconds_before else {{ offsets }}.seconds_after end
{%- endmacro %}
