"""Warehouses to show, and ways to look at what a section makes of them."""

import json
import shutil
from contextlib import contextmanager
from functools import partial

import duckdb
import yaml

from sepsimart.dashboard.markup import block_html
from sepsimart.dashboard.sections import stay
from sepsimart.dashboard.sections.pages import pages
from sepsimart.python_assets.display.blocks import Choices, Figure
from sepsimart.python_assets.display.charts.style import specification
from sepsimart.python_assets.display.release import Release, whole_release
from sepsimart.python_assets.display.stays import Filters
from sepsimart.python_assets.inputs.synthetic.demos import write_demo
from sepsimart.python_assets.quoting import quoted
from sepsimart.python_assets.sharing.contents import published_table
from sepsimart.python_assets.sharing.shareable import shareable_tables
from sepsimart.python_assets.study.display_units import conversions
from sepsimart.python_assets.study_file import load_study
from sepsimart.python_assets.warehouse.connection import open_warehouse
from tests.learners.admission import TINY

SCRIPT, FORMULA, MARKDOWN = "<script>alert(1)</script>", "=1+1", "![a](leak.png) **b**"
# The study, a marker's name and label, another's, a category, the outcome, and the stays' ids.
HOSTILE_NAMES = {
    "synthetic index demo": SCRIPT,
    "Lactate": SCRIPT,
    "lactate": SCRIPT,
    "Urea": MARKDOWN,
    "female": FORMULA,
    "death within": MARKDOWN,
    "synthetic-": SCRIPT,
}


def write_models_only(folder):
    file = write_demo("admission", folder)
    study = yaml.safe_load(file.read_text())
    study["validation"] |= {"bootstrap": 20, "folds": 3}
    study["models"] |= TINY | {"learners": ["logistic"]}
    file.write_text(yaml.safe_dump(study))
    return file


def altered(out, folder, *statements):
    """The folder of a copy of a warehouse, after some SQL."""
    folder.mkdir(exist_ok=True)
    with duckdb.connect(shutil.copy(out / "warehouse.duckdb", folder)) as connection:
        for statement in statements:
            connection.execute(statement)
    return folder


def with_display_keys(out, folder, **keys):
    """A copy of a shared run, as if its study had these `labels` and `display_units`."""
    study = load_study(out.parent / "input" / "study.yml").model_copy(update=keys)
    keys["conversions"] = {name: vars(to) for name, to in conversions(study).items()}
    return altered(out, folder, f"update release set settings = json_merge_patch(settings, {quoted(json.dumps(keys))})")


def renamed(out, folder, names):
    """A copy with these texts replaced in every table, as if the study had used them."""
    with open_warehouse(out / "warehouse.duckdb") as connection:
        texts = connection.execute(
            "select table_name, list(column_name) from duckdb_columns()"
            " where data_type = 'VARCHAR' and not internal group by 1"
        ).fetchall()

    def replacing(column):
        value = f'"{column}"'
        for old, new in names.items():
            value = f"replace({value}, '{old}', '{new}')"
        return f'"{column}" = {value}'

    updates = (f"update {table} set {', '.join(map(replacing, columns))}" for table, columns in texts)
    return altered(out, folder, *updates)


@contextmanager
def opened(out):
    with open_warehouse(out / "warehouse.duckdb") as connection:
        yield whole_release(connection)


def shareable_form(out):
    with open_warehouse(out / "warehouse.duckdb") as connection:
        return shareable_tables(partial(published_table, connection))


def as_reported(shareable, **changed):
    """The release that a report sees, with some of its tables replaced."""
    return Release((shareable | changed).get)


def page(release, title, choices=None):
    return list(pages()[title](release, choices or Choices()))


def stay_page(release, scorer, order="Highest risk first", search=""):
    row = release.stays.listing(scorer, Filters(search), order).iloc[0]
    return row, list(stay.blocks(release, release.stays, scorer, row))


def words(blocks):
    return "\n".join(map(block_html, blocks))


def titled(blocks, title):
    [block] = [block for block in blocks if getattr(block, "title", "") == title]
    return block


def charts(blocks):
    return [block.chart for block in blocks if isinstance(block, Figure) and block.chart is not None]


def drawn(chart, column):
    """The rows of a chart's data set that has this column."""
    return next(rows for rows in specification(chart)["datasets"].values() if rows and column in rows[0])
