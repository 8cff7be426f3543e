"""A folder with each chart of the report as a picture of one column's width, and its data as CSV."""

from functools import partial
from pathlib import Path

import pandas as pd

from sepsimart.dashboard.report.chart_data import chart_data
from sepsimart.dashboard.report.contents import Report
from sepsimart.dashboard.report.fonts import require_fonts
from sepsimart.dashboard.report.pictures import column_picture
from sepsimart.dashboard.sections.pages import slug
from sepsimart.orchestration.exports.folder import Folder, Writers
from sepsimart.orchestration.exports.formulas import not_a_formula
from sepsimart.python_assets.display.blocks import Figure
from sepsimart.python_assets.sharing.contents import Stamp

MANIFEST, CAPTIONS = "sepsimart-figures.json", "captions.csv"
_PIXELS_PER_INCH = 600


def write_figures(report: Report, path: Path, suffix: str) -> None:
    """Replaces the files of the study's last set of figures, as an export does."""
    files: Writers = {}
    captions = []
    for place, figure in enumerate(report.figures, start=1):
        name = f"{place:02}-{slug(figure.title)[:60]}{'-internal' * report.is_internal}"
        files[f"{name}.{suffix}"] = partial(_write_picture, figure)
        files[f"{name}.csv"] = partial(_write_csv, chart_data(figure))
        captions.append((f"{name}.{suffix}", figure.title, figure.caption, report.banner or report.preface))
    files[CAPTIONS] = partial(_write_csv, pd.DataFrame(captions, columns=["file", "title", "caption", "sharing"]))
    folder = Folder(path, suffix, MANIFEST)
    with folder.staging() as scratch:
        folder.replace(scratch, Stamp(report.about["study"], report.about["release_id"], not report.is_internal), files)


def _write_picture(figure: Figure, file: Path) -> None:
    picture = column_picture(figure)
    if file.suffix == ".svg":
        file.write_text(picture.sized_svg(), encoding="utf-8")
        return
    require_fonts(picture.svg)
    file.write_bytes(picture.pdf() if file.suffix == ".pdf" else picture.png(_PIXELS_PER_INCH))


def _write_csv(rows: pd.DataFrame, file: Path) -> None:
    cells = rows.map(not_a_formula).rename(columns=not_a_formula)
    # With this line ending, a text that holds a carriage return is quoted, and cannot start a row of its own.
    cells.to_csv(file, index=False, float_format="%.15g", lineterminator="\r\n")
