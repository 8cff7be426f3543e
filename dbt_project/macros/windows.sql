{# A window holds its first hour, and not the hour at which it ends. #}
{% macro in_window(hours, settings) -%}
({{ hours }} >= {{ settings }}.window_from and {{ hours }} < {{ settings }}.window_to)
{%- endmacro %}

{% macro in_later_window(hours, settings) -%}
coalesce({{ hours }} >= {{ settings }}.later_from and {{ hours }} < {{ settings }}.later_to, false)
{%- endmacro %}
