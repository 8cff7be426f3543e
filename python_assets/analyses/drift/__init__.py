"""How a cohort differs from the one that its model was fitted on."""
