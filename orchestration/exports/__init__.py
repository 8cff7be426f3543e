"""Copies a release to files, a workbook or PostgreSQL. `export.export` is the way in."""
