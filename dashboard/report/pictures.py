"""Charts as pictures: SVG for the HTML report, and pictures of a size on paper for the others."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Any, cast

import vl_convert

from sepsimart.dashboard.report.fonts import compiler
from sepsimart.dashboard.report.paper import TALLEST_PICTURE, TEXT_WIDTH, printable
from sepsimart.dashboard.report.print_style import for_print
from sepsimart.python_assets.display.blocks import Figure
from sepsimart.python_assets.display.charts.style import specification

COLUMN_WIDTH = 252
"""A journal's single column of 89 mm, in points."""
_COLUMN_PIXELS, _PAGE_PIXELS = 420, 740
"""How wide a chart is laid out, so that its type of 12 pixels is at least 7 points on paper."""
_RAISED_OR_LOWERED = re.compile("(?:(?P<raised>[⁰¹²³⁴-⁹]+)|[₀-₉]+)(?=[^<>]*<)")  # in text, not in an attribute
_ONE_PICTURE = b"""
#set page(width: auto, height: auto, margin: 0pt)
#image(bytes(sys.inputs.svg), format: "svg", width: float(sys.inputs.width) * 1pt)
"""
_SIZE = re.compile(r'width="([\d.]+)" height="([\d.]+)"')


@dataclass(frozen=True)
class Picture:
    svg: str
    width: float
    """In points."""

    def sized_svg(self, unit: str = "pt") -> str:
        """vl-convert takes a length without a unit as points, and a drawing program as pixels."""
        width, height = _size(self.svg)
        size = f'width="{self.width:.2f}{unit}" height="{height * self.width / width:.2f}{unit}"'
        return _SIZE.sub(size, self.svg, count=1)

    def png(self, pixels_per_inch: int) -> bytes:
        return vl_convert.svg_to_png(self.sized_svg(""), ppi=pixels_per_inch)

    def quick_png(self, pixels_per_inch: int) -> bytes:
        """Three times as fast as `png`, but in a serif type on a machine that has neither Arial nor Liberation Sans."""
        page = {"svg": self.svg, "width": str(self.width)}
        return cast(bytes, compiler().compile(_ONE_PICTURE, sys_inputs=page, format="png", ppi=pixels_per_inch))

    def pdf(self) -> bytes:
        return vl_convert.svg_to_pdf(self.sized_svg(""))


def svg(spec: dict[str, Any]) -> str:
    # Vega escapes the text that it draws. Without `aria` it writes out no value that it does not draw.
    spec = spec | {"config": spec["config"] | {"aria": False}}
    return vl_convert.vegalite_to_svg(_printable_texts(spec), allowed_base_urls=[])


def _printable_texts(part: Any) -> Any:
    """vl-convert ends the whole process if it meets a control character."""
    if isinstance(part, dict):
        return {key: _printable_texts(value) for key, value in part.items()}
    if isinstance(part, list):
        return list(map(_printable_texts, part))
    return printable(part) if isinstance(part, str) else part


def column_picture(figure: Figure) -> Picture:
    return Picture(_printed(figure, _COLUMN_PIXELS), COLUMN_WIDTH)


def page_picture(figure: Figure) -> Picture:
    """For the report's page, or for half of it."""
    share = 0.485 if figure.is_half else 1
    drawn = _printed(figure, round(_PAGE_PIXELS * share))
    width, height = _size(drawn)
    scale = min(TEXT_WIDTH / _PAGE_PIXELS, TEXT_WIDTH * share / width, TALLEST_PICTURE / height)
    return Picture(drawn, width * scale)


def _printed(figure: Figure, pixels: int) -> str:
    assert figure.chart is not None
    return _RAISED_OR_LOWERED.sub(_shifted, svg(for_print(specification(figure.chart), pixels)))


def _shifted(digits: re.Match[str]) -> str:
    """Arial lacks the 9 of ×10⁹/L, and a whole label would be set in another font for its sake."""
    shift = "super" if digits["raised"] else "sub"
    return f'<tspan baseline-shift="{shift}" font-size="70%">{unicodedata.normalize("NFKC", digits[0])}</tspan>'


def _size(drawn: str) -> tuple[float, float]:
    width, height = _SIZE.findall(drawn[:400])[0]
    return float(width), float(height)
