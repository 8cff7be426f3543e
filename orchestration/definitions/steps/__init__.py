"""The Python steps of the job. Every `@step` in this package becomes a Dagster asset."""
