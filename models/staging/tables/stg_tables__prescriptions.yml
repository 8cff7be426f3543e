models:
  - name: stg_tables__prescriptions
    description: A hospital's own antibiotics.
