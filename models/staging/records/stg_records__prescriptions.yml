models:
  - name: stg_records__prescriptions
    description: The usable prescriptions. See core_record_prescriptions.
