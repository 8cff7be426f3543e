{# Every run starts from an empty database, so there is nothing to back up, rename or drop. Those steps of dbt's own
   materializations cost more than most of these models do. #}
{% macro create_afresh(kind) %}
    {% set relation = this.incorporate(type=kind) %}
    {% call statement('main', auto_begin=false) %}create {{ kind }} {{ relation }} as {{ compiled_code }}{% endcall %}
    {{ return({'relations': [relation]}) }}
{% endmacro %}

{% materialization table, adapter='duckdb' %}{{ return(create_afresh('table')) }}{% endmaterialization %}

{% materialization view, adapter='duckdb' %}{{ return(create_afresh('view')) }}{% endmaterialization %}
