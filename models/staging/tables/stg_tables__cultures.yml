models:
  - name: stg_tables__cultures
    description: A hospital's own cultures.
