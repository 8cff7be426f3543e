models:
  - name: stg_project__readings
    description: "One row per given observation, in hours since time zero. Its status is `used`, or one of the reasons."
    data_tests:
      - holds:
          name: observations_are_usable
          arguments: {condition: "status in ('used', 'missing', 'outside_cohort')"}
          config: {severity: warn}
