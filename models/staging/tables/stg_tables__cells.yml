models:
  - name: stg_tables__cells
    description: "The times and numbers of raw_episodes, for the parsers that every study uses."
