models:
  - name: stg_meds__readings
    description: The mapped LAB and SUBJECT_FLUID_OUTPUT events.
