models:
  - name: stg_records__item_readings
    description: "The readings of MIMIC-IV's items, in either layout, in canonical units."
