{#
    How `sepsimart run` makes our tables in DuckDB. Its database is new and has no other reader, so it needs nothing of
    the backup and renaming by which dbt's `table` keeps the old rows readable. Those are half of a small model's cost.
#}
{% materialization new_table, adapter='duckdb' %}
    {% set table = this.incorporate(type='table') %}
    {{ drop_relation_if_exists(load_cached_relation(this)) }}
    {% call statement('main') %}{{ create_table_as(false, table, compiled_code) }}{% endcall %}
    {{ run_hooks(post_hooks) }}
    {{ adapter.commit() }}
    {{ return({'relations': [table]}) }}
{% endmaterialization %}
