"""The admission-stage models: imputation, selection, four tuned learners, and their explanations."""
