models:
  - name: stg_meds__prescriptions
    description: "No rows: the drugs in MEDS are not the prescriptions that suspected infection is defined on."
