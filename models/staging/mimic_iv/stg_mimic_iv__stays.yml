models:
  - name: stg_mimic_iv__stays
    description: "icustays, with patients and admissions. It has the columns of stg_records__stays."
