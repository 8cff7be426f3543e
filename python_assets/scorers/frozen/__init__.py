"""The model file: its format, and how a new cohort compares with the one that it was fitted on."""
