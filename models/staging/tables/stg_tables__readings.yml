models:
  - name: stg_tables__readings
    description: "A hospital's own readings, parsed as measurements are, and put back on the clock."
