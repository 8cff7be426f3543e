"""Reads a table, in any supported format and layout, as text. What the cells mean is left to dbt."""
