"""The scorers that a study file names under `scorers`: the user's own."""
