models:
  - name: row_accounting
    description: One row per source and fate. A source's rows add up to the rows read.
    config: {meta: {published: true}}
    columns:
      - {name: source, data_type: varchar, description: "stays, measurements, or another table of the records."}
      - {name: status, data_type: varchar, description: "used, or why not; see reasons."}
      - {name: description, data_type: varchar, description: The same in words.}
      - {name: n_rows, data_type: bigint, description: "Rows; for a wide table of measurements, mapped cells."}
