"""`sepsimart serve`: Dagster's page behind a token, and its daemon."""
