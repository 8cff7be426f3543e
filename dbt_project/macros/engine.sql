{# Everything that SQL engines spell differently. Patterns use no backslash, so they need no escaping. #}

{% macro matches(text, pattern) %}{{ adapter.dispatch('matches', 'sepsimart')(text, pattern) }}{% endmacro %}
{% macro default__matches(text, pattern) %}regexp_matches({{ text }}, '{{ pattern }}'){% endmacro %}

{% macro epoch_seconds(moment) %}{{ adapter.dispatch('epoch_seconds', 'sepsimart')(moment) }}{% endmacro %}
{% macro default__epoch_seconds(moment) %}epoch({{ moment }}){% endmacro %}

{% macro from_epoch_seconds(seconds) %}{{ adapter.dispatch('from_epoch_seconds', 'sepsimart')(seconds) }}{% endmacro %}
{% macro default__from_epoch_seconds(seconds) %}make_timestamp(cast({{ seconds }} * 1e6 as bigint)){% endmacro %}

{% macro quantile(value, share) %}{{ adapter.dispatch('quantile', 'sepsimart')(value, share) }}{% endmacro %}
{% macro default__quantile(value, share) %}quantile_cont({{ value }}, {{ share }}){% endmacro %}

{% macro text_digest(text) %}{{ adapter.dispatch('text_digest', 'sepsimart')(text) }}{% endmacro %}
{% macro default__text_digest(text) %}cast(concat('0x', left(md5({{ text }}), 12)) as bigint){% endmacro %}
