"""What every scorer shares: the cohort, the folds, and out-of-sample validation."""
