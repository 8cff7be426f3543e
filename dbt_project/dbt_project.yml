name: sepsimart
profile: sepsimart
model-paths: ["../models"]

flags:
  send_anonymous_usage_stats: false
  use_colors: false

models:
  sepsimart:
    +materialized: table

seeds:
  sepsimart:
    +fast: false # the fast loader lets DuckDB's sniffer guess the types
