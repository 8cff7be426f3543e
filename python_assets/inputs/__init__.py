"""From a hospital's files to a cohort."""
