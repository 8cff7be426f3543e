"""Turns the published tables into what may leave the hospital. `shareable.shareable_tables` is the way in."""
