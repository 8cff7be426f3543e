"""Drafts a study file from a cohort's file. What it guesses, the user must confirm."""
