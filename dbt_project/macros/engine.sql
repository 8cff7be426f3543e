{# Everything that SQL engines spell differently. Patterns use no backslash, so they need no escaping. #}

{% macro matches(text, pattern) %}{{ adapter.dispatch('matches', 'sepsimart')(text, pattern) }}{% endmacro %}
{% macro default__matches(text, pattern) %}regexp_matches({{ text }}, '{{ pattern }}'){% endmacro %}
{% macro spark__matches(text, pattern) %}regexp_like({{ text }}, '{{ pattern }}'){% endmacro %}

{% macro epoch_seconds(moment) %}{{ adapter.dispatch('epoch_seconds', 'sepsimart')(moment) }}{% endmacro %}
{% macro default__epoch_seconds(moment) %}epoch({{ moment }}){% endmacro %}
{% macro spark__epoch_seconds(moment) %}unix_seconds(cast({{ moment }} as timestamp)){% endmacro %}

{% macro from_epoch_seconds(seconds) %}{{ adapter.dispatch('from_epoch_seconds', 'sepsimart')(seconds) }}{% endmacro %}
{% macro default__from_epoch_seconds(seconds) %}make_timestamp(cast({{ seconds }} * 1e6 as bigint)){% endmacro %}
{% macro spark__from_epoch_seconds(seconds) -%}
cast(timestamp_micros(cast(rint({{ seconds }} * 1e6) as bigint)) as timestamp_ntz)
{%- endmacro %}

{% macro type_local_timestamp() %}{{ adapter.dispatch('type_local_timestamp', 'sepsimart')() }}{% endmacro %}
{% macro default__type_local_timestamp() %}timestamp{% endmacro %}
{% macro spark__type_local_timestamp() %}timestamp_ntz{% endmacro %}

{% macro quantile(value, share) %}{{ adapter.dispatch('quantile', 'sepsimart')(value, share) }}{% endmacro %}
{% macro default__quantile(value, share) %}quantile_cont({{ value }}, {{ share }}){% endmacro %}
{% macro spark__quantile(value, share) %}percentile({{ value }}, {{ share }}){% endmacro %}

{% macro text_digest(text) %}{{ adapter.dispatch('text_digest', 'sepsimart')(text) }}{% endmacro %}
{% macro default__text_digest(text) %}cast(concat('0x', left(md5({{ text }}), 12)) as bigint){% endmacro %}
{% macro spark__text_digest(text) %}cast(conv(left(md5({{ text }}), 12), 16, 10) as bigint){% endmacro %}

{# The engines' own round(x, n) settle a near tie differently, so both round the scaled number instead. #}
{% macro rounded(value, decimals) %}{{ adapter.dispatch('rounded', 'sepsimart')(value, decimals) }}{% endmacro %}
{% macro default__rounded(value, decimals) -%}
(round(({{ value }}) * 1e{{ decimals }}) / 1e{{ decimals }})
{%- endmacro %}
{% macro spark__rounded(value, decimals) -%}
{%- set scaled = '((' ~ value ~ ') * 1e' ~ decimals ~ ')' -%}
(if(abs({{ scaled }} % 1) = 0.5, {{ scaled }} + signum({{ scaled }}) / 2, rint({{ scaled }})) / 1e{{ decimals }})
{%- endmacro %}

{# In a select list: one row for each integer from `first` to `last`. The query must leave out rows with last < first. #}
{% macro each_integer(first, last) %}{{ adapter.dispatch('each_integer', 'sepsimart')(first, last) }}{% endmacro %}
{% macro default__each_integer(first, last) %}unnest(generate_series({{ first }}, {{ last }})){% endmacro %}
{% macro spark__each_integer(first, last) %}explode(sequence({{ first }}, {{ last }})){% endmacro %}
