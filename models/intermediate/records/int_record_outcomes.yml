models:
  - name: int_record_outcomes
    description: "One row per stay, with the outcome that the study derives or maps. See core_outcomes."
    columns:
      - {name: stay_id, data_type: varchar, description: The stay in intensive care.}
      - {name: event, data_type: varchar, description: See core_outcomes.}
      - {name: status, data_type: varchar, description: See core_outcomes.}
      - {name: days, data_type: double, description: See core_outcomes.}
      - {name: hours, data_type: double, description: Hours since time zero.}
