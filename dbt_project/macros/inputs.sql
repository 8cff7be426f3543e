{# Whether `sepsimart run` is building, so that the tables which Python writes exist. #}
{% macro in_a_run() %}{{ return(env_var('SEPSIMART_DBT_SOURCE', 'project') != 'project') }}{% endmacro %}

{# The last staging model of the source in use: its stays, observations, interventions or outcomes. #}
{% macro staged(name) -%}
{% set of_records = 'stg_files__observations' if name == 'observations' else 'int_record_' ~ name %}
{% set of_others = 'stg_' ~ env_var('SEPSIMART_DBT_SOURCE', 'project') ~ '__' ~ name %}
{{ return(ref('sepsimart', of_records if sepsimart.reads_records() else of_others)) }}
{%- endmacro %}

{# The study's settings, fields or criteria. A run writes them from the study file; another project gives them as variables. #}
{% macro study(name) -%}
{{ return(source('landed', 'study_' ~ name) if in_a_run() else ref('sepsimart', 'stg_project__study_' ~ name)) }}
{%- endmacro %}

{# A field's name in core_observations. A comparator may share its name with a marker or a covariate. #}
{% macro concept_of(fields) -%}
case
    when {{ fields }}.role in ('marker', 'covariate') then {{ fields }}.name
    when {{ fields }}.role = 'comparator' then concat('comparator:', {{ fields }}.name)
    when {{ fields }}.role = 'criterion' then concat('criterion:', {{ fields }}.name)
end
{%- endmacro %}

{# These columns, with these types, of the model that the project names in the variable. No rows if it names none. #}
{% macro project_model(variable, columns) -%}
select
{%- for name, data_type in columns.items() %}
    cast({{ name if var(variable, none) else 'null' }} as {{ data_type }}) as {{ name }}{{ ',' if not loop.last }}
{%- endfor %}
{{ 'from ' ~ ref(var(variable)) if var(variable, none) else 'where false' }}
{%- endmacro %}

{# A setting as a number in SQL, or NULL where it is not set. #}
{% macro number_setting(name, value) -%}
{%- if value is not none and value is not number -%}
    {{ exceptions.raise_compiler_error(name ~ ' must be a number.') }}
{%- endif -%}
cast({{ 'null' if value is none else value }} as double)
{%- endmacro %}

{# The variable as text in SQL. It must be one of the choices, of which the first is its default. #}
{% macro choice_setting(variable, choices) -%}
{%- if var(variable, choices[0]) not in choices -%}
    {{ exceptions.raise_compiler_error(variable ~ ' must be ' ~ choices | join(' or ') ~ '.') }}
{%- endif -%}
'{{ var(variable, choices[0]) }}'
{%- endmacro %}

{% macro hours_between(start, end) -%}
cast({{ epoch_seconds(end) }} - {{ epoch_seconds(start) }} as double) / 3600
{%- endmacro %}
