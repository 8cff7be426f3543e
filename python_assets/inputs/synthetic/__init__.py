"""Seeded synthetic cohorts. No real patient is in them."""
