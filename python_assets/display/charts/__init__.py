"""Altair charts of plain frames. Users' text is only ever data in them, never a field name or an expression."""
