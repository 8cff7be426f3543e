"""Quoting for the few SQL statements that take no parameters."""


def quoted(text: object, mark: str = "'") -> str:
    """A SQL string or, with a double quote as the mark, a SQL name."""
    return mark + str(text).replace(mark, mark * 2) + mark
