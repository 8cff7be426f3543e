models:
  - name: int_record_variables
    description: "One row per value of a concept that the study's variables read, on the hospital's clock."
