models:
  - name: int_record_matches
    description: "One row, with the stays of the records and those among them that have an hourly SOFA."
    config: {meta: {read_by_python: true}}
    columns:
      - {name: n_stays, data_type: bigint, description: How many stays.}
      - {name: n_matched, data_type: bigint, description: Those with a usable reading.}
