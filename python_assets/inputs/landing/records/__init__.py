"""Fills the raw tables from the `records` of a study: a module for each format, and what they share."""
