"""Makes sure that no letter of a study's labels is drawn as an empty box."""

import unicodedata
from functools import cache

import typst

from sepsimart.python_assets.errors import InputError


def require_fonts(text: str) -> None:
    """Charts and PDFs take each letter from any installed font that has it."""
    for character in sorted(set(text)):
        if not character.isascii() and unicodedata.category(character)[0] in "LNPS" and not _has_font(character):
            script = unicodedata.name(character, "UNNAMED").split()[0]
            raise InputError(
                f"No font on this machine can draw the study's {script} characters. Install one, such as Noto Sans for "
                "that script (its file in ~/.fonts will do), or write HTML or SVG, which use their reader's fonts."
            )


@cache
def compiler() -> typst.Compiler:
    return typst.Compiler()


@cache
def _has_font(character: str) -> bool:
    """The archival kind of PDF forbids a missing letter, where any other output draws a box and says nothing."""
    try:
        compiler().compile(b"#sys.inputs.it", sys_inputs={"it": character}, pdf_standards="a-2b", timestamp=0)
    except typst.TypstError:
        return False
    return True
