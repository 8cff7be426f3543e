models:
  - name: stg_records__cultures
    description: "The usable cultures, one row per specimen. See core_record_cultures."
