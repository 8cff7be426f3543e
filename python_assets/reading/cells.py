"""The one spelling that a typed cell gets as text, so that every format gives the same table."""

from duckdb.sqltypes import DuckDBPyType

SPACES = " \t\r\n\u00a0\u202f\u200b\ufeff"
_CLOCK = "printf('%d:%02d:%02d', {0} // 3600, {0} // 60 % 60, {0} % 60)"


def quoted(text: str, mark: str = "'") -> str:
    """A SQL string or, with a double quote as the mark, a SQL name."""
    return mark + text.replace(mark, mark * 2) + mark


def as_text(column: str, kind: DuckDBPyType) -> str:
    """A DuckDB expression for the column's text, which is NULL where the cell is blank."""
    text = f"cast({column} as varchar)"
    match kind.id:
        case "float" | "double":
            return f"case when not isnan({column}) then {_without_suffix(text, '.0')} end"
        case "decimal":
            return f"case when contains({text}, '.') then rtrim(rtrim({text}, '0'), '.') else {text} end"
        case "timestamp with time zone":
            return f"cast(make_timestamp(epoch_us({column})) as varchar)"
        case "interval":
            seconds = _CLOCK.format(f"cast(abs(epoch({column})) as bigint)")
            return f"case when epoch({column}) < 0 then '-' else '' end || {seconds}"
        case "varchar" | "enum" | "blob":
            return f"nullif(trim({text}, {quoted(SPACES)}), '')"
        case _:
            return text


def _without_suffix(text: str, suffix: str) -> str:
    return f"case when suffix({text}, '{suffix}') then {text}[:-{len(suffix) + 1}] else {text} end"
