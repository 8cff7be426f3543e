"""The study file and the marker catalogue."""
