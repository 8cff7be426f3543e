"""The sections that belong to no analysis.

Each yields blocks, which the app and the report lay out in their own ways.
"""
