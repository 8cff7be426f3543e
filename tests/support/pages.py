"""Follows a page of the manual: its code blocks, and the files that their titles name."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"
_BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)


def blocks(page, language):
    """The text of each block in this language, with or without a title. `page` is relative to docs/."""
    return [text for found, _, text in _BLOCK.findall((DOCS / page).read_text()) if found == language]


def write_files(page, folder):
    """Write each titled block into the folder. A block for a file that is there already is added at its end."""
    for _, title, text in _BLOCK.findall((DOCS / page).read_text()):
        if title:
            (folder / title).parent.mkdir(parents=True, exist_ok=True)
            with (folder / title).open("a", encoding="utf-8") as file:
                file.write(text)
