models:
  - name: sample_accounting
    description: One row per analysis set.
    config: {meta: {published: true}}
    data_tests:
      - holds: {name: events_are_among_stays, arguments: {condition: "n_events <= n_stays and n_patients <= n_stays"}}
    columns:
      - {name: analysis_set, data_type: varchar, description: The set.}
      - {name: n_stays, data_type: bigint, description: Its stays.}
      - {name: n_events, data_type: bigint, description: Its events.}
      - {name: n_patients, data_type: bigint, description: Its patients.}
      - {name: description, data_type: varchar, description: Who is in it.}
      - {name: event_rate, data_type: double, description: "The event rate among its stays with a known outcome, weighted for censoring.", config: {meta: {if_absent: "case when analysis_set not in ('all', 'scored') then n_events / nullif(n_stays, 0) end"}}}
