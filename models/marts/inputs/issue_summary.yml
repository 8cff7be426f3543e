models:
  - name: issue_summary
    description: "One row per source, variable and reason. A high event rate suggests that the values set aside were real."
    config: {meta: {published: true}}
    columns:
      - {name: source, data_type: varchar, description: stays or measurements.}
      - {name: field, data_type: varchar, description: "The variable, or the study file's key."}
      - {name: reason, data_type: varchar, description: Why it was set aside; see reasons.}
      - {name: n_values, data_type: bigint, description: Cells or rows set aside.}
      - {name: n_stays, data_type: bigint, description: Stays with a known outcome that they belong to.}
      - {name: n_events, data_type: bigint, description: Events among those stays.}
      - {name: event_rate, data_type: double, description: "Their event rate, weighted for censoring.", config: {meta: {if_absent: "n_events / nullif(n_stays, 0)"}}}
