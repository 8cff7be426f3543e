"""Lands and stages only the readings that are new since the last run."""
