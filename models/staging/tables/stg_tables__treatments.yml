models:
  - name: stg_tables__treatments
    description: A hospital's own infusions and ventilation.
