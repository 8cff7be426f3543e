"""Copies the mapped columns of a study's files, as text, into the tables that dbt reads."""
