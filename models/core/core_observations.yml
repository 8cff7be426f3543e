models:
  - name: core_observations
    description: "One row per usable reading, at any hour. A value in a column of the stays is a reading without a time."
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: concept, data_type: varchar, description: "The name of the marker or covariate, or comparator:NAME."}
      - {name: hours, data_type: double, description: Hours since time zero; NULL for a value without a time.}
      - {name: is_later, data_type: boolean, description: Whether it is a value without a time that belongs to the later time of kinetics.}
      - {name: value, data_type: double, description: The number in the canonical unit; NULL for a category.}
      - {name: qualifier, data_type: varchar, description: "<, <=, > or >= where the value is a bound."}
      - {name: level, data_type: varchar, description: "A category's level, in lower case."}
      - {name: source, data_type: varchar, description: The source's table that it came from.}
      - {name: file_number, data_type: integer, description: "That table's file, where it has files."}
      - {name: row_number, data_type: bigint, description: Its row there.}
