sepsimart:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: "{{ env_var('SEPSIMART_WORK_DATABASE', 'work.duckdb') }}"
      threads: 2
    spark:
      type: spark
      method: session
      host: unused
      schema: "{{ env_var('SEPSIMART_SPARK_SCHEMA') }}"
      threads: 4
