models:
  - name: stg_mimic_iv__cultures
    description: "The rows of microbiologyevents: one per specimen, organism and antibiotic tested."
