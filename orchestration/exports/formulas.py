"""Keeps text in a CSV file from being run as a formula by the spreadsheet that opens it."""

import re

# A signed number is no formula. Arrow's engine reads this pattern too, so it has no lookahead.
FORMULA_START = r"^([=@\t\r]|[+-][0-9.,]*[^0-9.,])"
AS_TEXT = r"'\1"


def not_a_formula(cell: object) -> object:
    return re.sub(FORMULA_START, AS_TEXT, cell) if isinstance(cell, str) else cell
