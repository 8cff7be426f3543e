"""Limits far above real use, so that a wrong file is refused at once and does not exhaust the machine."""

MAX_FILES = 500_000
MAX_COLUMNS = 10_000
MAX_CELL_CHARACTERS = 10_000  # of mapped cells; an unmapped note may be as long as its row
MAX_ROW_BYTES = 4 << 20
MAX_WORKBOOK_BYTES = 1 << 30  # unpacked
MAX_SHEET_CELLS = 50_000_000  # from A1 to the farthest filled row and column
