models:
  - name: int_record_counts
    description: "One row per source, concept and fate of the records."
    config: {meta: {read_by_python: true}}
    columns:
      - {name: source, data_type: varchar, description: The table that it came from.}
      - {name: concept, data_type: varchar, description: "What was measured, given or done."}
      - {name: status, data_type: varchar, description: "used, or why not; see reasons."}
      - {name: n_rows, data_type: bigint, description: How many.}
      - {name: n_implausible, data_type: bigint, description: Those outside the catalogue's plausible range.}
      - {name: first_row_number, data_type: bigint, description: The lowest row among them.}
