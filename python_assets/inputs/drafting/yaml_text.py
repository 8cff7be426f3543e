"""Spells the values of a draft. Whatever a file's headers hold, they stay text."""

import json
import re
from collections.abc import Iterable, Sequence

from sepsimart.python_assets.study.loading import UNCONFIRMED


def text(value: str) -> str:
    is_plain = re.fullmatch(r"(-\d|[\w./(])[\w./()^ -]*(?<! )", value) and value.lower() != "null"
    return value if is_plain else json.dumps(value, ensure_ascii=not value.isprintable())


def guess(value: str) -> str:
    """The value, marked as a guess. It is still valid YAML once the mark is deleted."""
    written = text(value)
    return f'"{UNCONFIRMED} {written[1:]}' if written.startswith('"') else f"{UNCONFIRMED} {written}"


def listed(values: Iterable[str]) -> str:
    return f"[{', '.join(map(text, values))}]"


def guessed_list(values: Sequence[str]) -> str:
    return f"[{', '.join([guess(values[0]), *map(text, values[1:])])}]"


def comment(words: str) -> str:
    return "# " + "".join(character if character.isprintable() else " " for character in words)
