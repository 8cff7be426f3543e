models:
  - name: stg_meds__treatments
    description: "The starts of infusions, each with its end and its weight."
