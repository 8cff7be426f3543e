models:
  - name: stg_meds__stays
    description: "The ICU admissions, with the events that end them. It has the columns of stg_records__stays."
