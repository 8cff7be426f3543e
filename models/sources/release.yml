sources:
  - name: release
    schema: "{{ target.schema }}"
    tables:
      - name: release
        description: "One row, which describes this warehouse."
        config: {meta: {published: true}}
        columns:
          - {name: release_id, data_type: varchar, description: The release's id. Ids sort in the order in which the releases were made.}
          - {name: study, data_type: varchar, description: The study's name.}
          - {name: published_at, data_type: timestamp, description: "When the run that published it began, in UTC."}
          - {name: model_id, data_type: varchar, description: A digest of the fitted parameters.}
          - {name: input_digest, data_type: varchar, description: A digest of the input files.}
          - {name: study_digest, data_type: varchar, description: A digest of the study's settings.}
          - {name: code_digest, data_type: varchar, description: A digest of sepsimart's own code.}
          - {name: has_stay_ids, data_type: boolean, description: False where the stays are only numbered by row.}
          - {name: sepsimart_version, data_type: varchar, description: The version that built it.}
          - {name: format_version, data_type: integer, description: The version of the warehouse's layout.}
          - {name: outcome_name, data_type: varchar, description: "What the event is, in words."}
          - {name: horizon_days, data_type: double, description: The outcome's horizon; NULL where there is none.}
          - {name: analyses, data_type: varchar, description: "The analyses that ran, separated by commas."}
          - {name: settings, data_type: varchar, description: "The study with its defaults, as JSON, without file locations and cell values."}
          - {name: own_tables, data_type: varchar, description: "The tables of the study's own dbt models and seeds, separated by commas."}
      - name: input_checks
        description: The rows of the input gate.
        config: {meta: {part_of: quality_checks}}
      - name: result_checks
        description: The rows of the result gate.
        config: {meta: {part_of: quality_checks}}
      - name: quality_checks
        description: "One row per check of the two gates, and per subject where a check has several."
        config: {meta: {published: true}}
        columns:
          - {name: gate, data_type: varchar, description: input or result.}
          - {name: name, data_type: varchar, description: The check.}
          - {name: subject, data_type: varchar, description: "The marker, scorer or table that this row is about; NULL for the whole."}
          - {name: passed, data_type: boolean, description: Whether the observed number is within its limits.}
          - {name: observed, data_type: double, description: What was measured.}
          - {name: at_least, data_type: double, description: "The lower limit, if any."}
          - {name: at_most, data_type: double, description: "The upper limit, if any."}
          - {name: limit_changed, data_type: boolean, description: Whether the study file changed the limit.}
          - {name: blocking, data_type: boolean, description: Whether a failure stops the release.}
          - {name: description, data_type: varchar, description: What the check measures.}
          - {name: advice, data_type: varchar, description: "For a failed check, where the fault is and how to mend it. It is never shared."}
