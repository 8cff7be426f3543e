"""Tells the user of a mistake in their own dbt files, without any value that dbt or the database may have quoted."""

import os
import re
from pathlib import Path

import yaml
from dbt_common.clients.jinja import extract_toplevel_blocks
from dbt_common.exceptions import CompilationError

from sepsimart.python_assets.errors import InputError, did_you_mean
from sepsimart.python_assets.study.own_dbt import dbt_files
from sepsimart.python_assets.warehouse.tables import declared_tables

# Errors in the text of a query or a template. Any other was met in the data, and is told by its kind alone.
_OF_THE_TEXT = re.compile(
    r"(?:Parser|Binder|Catalog) Error: .*|\[(?:PARSE|UNRESOLVED)_.*"  # DuckDB's and Spark's
    r"|'\w+' is undefined|dbt was unable to infer .*"
)
_CONTRACT = re.compile(r"^ *\|.*\|$", re.MULTILINE)
_KIND = re.compile(r"\b(?!Runtime|Database)([A-Z][\w ]*? Error)\b")
_QUOTED = re.compile(r"""(['"`]).*?\1""")


def parse_error(error: BaseException, folder: Path) -> InputError:
    """dbt parses before it opens the database, so its words are safe. It names files relative to the project."""
    text = str(error)
    for file in dbt_files(folder):
        name = re.escape(str(file.relative_to(folder)))
        text = re.sub(rf"(?<![\w/]){name}\b", lambda _, file=file: str(file), text)  # type: ignore[misc]
    missing = re.search(r"depends on a node named '(\w+)'", text)
    hint = did_you_mean(missing[1], declared_tables()) if missing else ""
    place = folder if str(folder) in text else next(filter(_is_malformed, dbt_files(folder)), folder)
    return InputError(f"{place}: dbt cannot read it.\n{text.rstrip('.') + '.' if hint else text}{hint}")


def _is_malformed(file: Path) -> bool:
    """Whether it has a fault for which dbt gives no path: its encoding, its YAML, or a Jinja block left open."""
    try:
        text = file.read_text("utf-8")
        if file.suffix in (".yml", ".yaml"):
            yaml.safe_load(text)
        elif file.suffix in (".sql", ".md"):
            extract_toplevel_blocks(text, {"macro", "test", "materialization", "docs"})
    except (UnicodeError, yaml.YAMLError, CompilationError):
        return True
    return False


def build_error(message: str, file: Path, folder: Path) -> InputError:
    if os.environ.get("SEPSIMART_DEBUG"):
        return InputError(f"{file}: dbt could not run it.\n{message}")
    if "enforced contract" in message:
        cause = "\n".join(["its columns differ from its contract.", *_CONTRACT.findall(message)])
    elif found := _OF_THE_TEXT.search(message):
        # A template can put values into a query, so a quoted word is shown only if it is the user's text or ours.
        known = _words(folder)

        def masked(quote: re.Match[str]) -> str:
            return re.sub(r"\w+", lambda word: word[0] if word[0].lower() in known else "…", quote[0])

        cause = _QUOTED.sub(masked, found[0])
    else:
        cause = f"it failed with {kind[1] if (kind := _KIND.search(message)) else 'an error'}."
    return InputError(f"{file}: {cause}\nSEPSIMART_DEBUG=1 adds dbt's whole message, which may quote patient data.")


def _words(folder: Path) -> set[str]:
    code = (file.read_text("utf-8", "replace") for file in dbt_files(folder) if file.suffix != ".csv")
    ours = (name for table in declared_tables().values() for name in (table.name, *table.column_names))
    return {*re.findall(r"\w+", " ".join(code).lower()), *ours}
