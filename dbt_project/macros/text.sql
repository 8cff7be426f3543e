{# Lower case, with no-break, narrow and thin spaces and minus signs made plain, and trimmed. #}
{% macro plain_text(text) -%}
lower(trim(translate({{ text }}, concat('   −–', chr(9), chr(10), chr(13)), '   --   ')))
{%- endmacro %}

{# What makes `1` and `1.0` the same code, given plain text. #}
{% macro code_key(plain) -%}
case
    when right({{ plain }}, 1) <> '0' then {{ plain }}
    else coalesce(
        nullif(regexp_extract({{ plain }}, '^(-?[0-9]+)(?:[.]0+|,00?)$', 1), ''),
        nullif(regexp_extract({{ plain }}, '^(-?[0-9]+[.][0-9]*[1-9])0+$', 1), ''),
        {{ plain }}
    )
end
{%- endmacro %}

{# Ids are text, but a program that held them as floats writes 123 as 123.0. #}
{% macro id_key(id) -%}
case when right({{ id }}, 2) = '.0' then left({{ id }}, length({{ id }}) - 2) else {{ id }} end
{%- endmacro %}

{# What makes two spellings of a unit the same text. #}
{% macro unit_key(text) -%}
translate({{ plain_text(text) }}, 'µμ×³⁹º ', 'uux39°')
{%- endmacro %}

{% macro means_missing(plain) -%}
{{ plain }} in ('', 'na', 'n/a', '#n/a', '<na>', 'nan', 'nat', 'null', '#null!', '.', '-')
{%- endmacro %}
