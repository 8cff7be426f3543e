{# Adds a column for each covariate to a table of stays. They differ from study to study, so no contract can list them. #}
{% macro add_covariate_columns() %}
    {% set fields, values = study('fields'), ref('covariate_values') %}
    {% set covariates = run_query(
        "select field_id, name, kind from " ~ fields ~ " where role = 'covariate' order by field_id"
    ) if execute else [] %}
    {% if covariates | length %}
        {% set wide = this.replace_path(identifier=this.identifier ~ '__wide').incorporate(type='table') %}
        {% set taken = model.columns | list %}
        {% call statement('widen') %}
            create table {{ wide }} as
            with pivoted as (
                select
                    {% for field_id, name, kind in covariates %}
                        max(case when field_id = {{ field_id | int }} then {{ 'level' if kind == 'code' else 'value' }} end)
                            as {{ adapter.quote(free_column_name(name, taken)) }},
                    {% endfor %}
                    stay_id
                from {{ values }} inner join {{ fields }} on covariate = name and role = 'covariate'
                group by stay_id
            )
            select * from {{ this }} left join pivoted using (stay_id)
        {% endcall %}
        {% do adapter.drop_relation(this.incorporate(type='table')) %}
        {% do adapter.rename_relation(wide, this.incorporate(type='table')) %}
    {% endif %}
{% endmacro %}

{# Only letters and digits of the user's text reach SQL. The name is added to `taken`. #}
{% macro free_column_name(text, taken) %}
    {% set plain = modules.re.sub('\\W+', '_', text)[:40].strip('_') or 'covariate' %}
    {% for attempt in range(taken | length + 1) %}
        {% set name = ('covariate_' if attempt else '') ~ plain ~ ('_' ~ attempt if attempt > 1 else '') %}
        {% if name | lower not in taken %}
            {% do taken.append(name | lower) %}
            {{ return(name) }}
        {% endif %}
    {% endfor %}
{% endmacro %}
