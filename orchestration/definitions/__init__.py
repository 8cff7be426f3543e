"""A study's Dagster definitions, and running them."""
