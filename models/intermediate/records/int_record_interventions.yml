models:
  - name: int_record_interventions
    description: The infusions and the episodes of respiratory support. See core_interventions.
