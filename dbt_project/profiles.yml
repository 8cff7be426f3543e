sepsimart:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: "{{ env_var('SEPSIMART_WORK_DATABASE') }}"
      threads: 1
      keep_open: false
