models:
  - name: stg_tables__stays
    description: A hospital's own stays. It has the columns of stg_records__stays.
