models:
  - name: stg_records__treatments
    description: The usable infusions and ventilation. See core_record_treatments.
