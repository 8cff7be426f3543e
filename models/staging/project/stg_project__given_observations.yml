models:
  - name: stg_project__given_observations
    description: "The model that the variable sepsimart_observations names, with its columns typed."
    data_tests:
      - holds: {name: qualifiers_are_known, arguments: {condition: "qualifier is null or qualifier in ('<', '<=', '>', '>=')"}}
