"""A fitted model as one file: its format, and scoring a new cohort with it."""
