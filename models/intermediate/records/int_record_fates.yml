models:
  - name: int_record_fates
    description: "One row per landed row of the records, but for the stays, with its fate."
