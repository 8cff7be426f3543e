"""Runs the scenarios of a study, each with the study's own steps, dbt models and gates."""
