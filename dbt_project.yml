name: sepsimart
profile: sepsimart
require-dbt-version: ">=1.11.0"

# A package's paths must lie inside it, which is why this file is at the top of the repository.
model-paths: [models]
macro-paths: [dbt_project/macros]
seed-paths: [dbt_project/seeds]
test-paths: [dbt_project/tests]
analysis-paths: [python_assets/analyses] # for the tables that each analysis declares

flags:
  send_anonymous_usage_stats: false
  use_colors: false

# By default the models of the project that installs this package fill the core, and only what needs no Python is built.
# `sepsimart run` names its own source. It does so in the environment, since a package's settings cannot read `--vars`.
models:
  sepsimart:
    +materialized: table
    +enabled: &in_a_run "{{ (env_var('SEPSIMART_DBT_SOURCE', 'project') != 'project') | as_bool }}"
    staging:
      project:
        +enabled: "{{ (env_var('SEPSIMART_DBT_SOURCE', 'project') == 'project') | as_bool }}"
        +materialized: view
      files:
        +enabled: *in_a_run # these parse the stays of any records too
      records:
        +enabled: &reads_records "{{ (env_var('SEPSIMART_DBT_SOURCE', 'project') not in ('project', 'files')) | as_bool }}"
      mimic_iv:
        +enabled: "{{ (env_var('SEPSIMART_DBT_SOURCE', 'project') == 'mimic_iv') | as_bool }}"
        +materialized: ephemeral
      meds:
        +enabled: "{{ (env_var('SEPSIMART_DBT_SOURCE', 'project') == 'meds') | as_bool }}"
        +materialized: ephemeral
      tables:
        +enabled: "{{ (env_var('SEPSIMART_DBT_SOURCE', 'project') == 'tables') | as_bool }}"
    core:
      +enabled: true
      +materialized: view
      # The declared types are DuckDB's. What Spark builds is cast to them when it is published.
      +contract: &contract {enforced: "{{ (target.type != 'spark') | as_bool }}"}
      records:
        +enabled: *reads_records
    clinical:
      +enabled: *reads_records
    intermediate:
      cohort:
        +enabled: true
      records:
        +enabled: *reads_records
    marts:
      +contract: *contract
      cohort:
        +enabled: true

sources:
  sepsimart:
    +enabled: *in_a_run

exposures:
  sepsimart:
    +enabled: *in_a_run

unit_tests:
  sepsimart:
    +enabled: *in_a_run # their inputs include the tables that Python writes
    clinical:
      +enabled: *reads_records
    intermediate:
      records:
        +enabled: *reads_records

seeds:
  sepsimart:
    +fast: false # the fast loader lets DuckDB's sniffer guess the types
    records:
      +enabled: *reads_records
    clinical:
      +enabled: *reads_records
