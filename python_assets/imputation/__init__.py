"""Multiple imputation by chained equations, with predictive mean matching, and Rubin's rules."""
