models:
  - name: stg_mimic_iv__treatments
    description: "The mapped drugs of inputevents, with their rates as written."
