{# Every table has one writer. Where several steps feed one table, each writes a part and this joins them. #}
{% macro union_parts(parts, columns) -%}
{% for part in parts -%}
select {{ columns }} from {{ part }}
{% if not loop.last %}union all
{% endif %}
{%- endfor %}
{%- endmacro %}
