"""The Dagster job that runs a study, publishing, and the command line."""
