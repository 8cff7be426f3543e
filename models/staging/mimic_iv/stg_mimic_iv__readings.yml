models:
  - name: stg_mimic_iv__readings
    description: "The mapped items of chartevents, labevents and outputevents."
