"""The Spark engine: the same dbt models, run on a cluster. It needs the extra `spark`."""
