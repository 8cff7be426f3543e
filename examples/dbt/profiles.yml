hospital:
  target: local
  outputs:
    local: {type: duckdb, path: hospital.duckdb}
