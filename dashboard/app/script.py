"""What Streamlit runs for every page view."""

import sys
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import streamlit as st

from sepsimart.dashboard.app import current, patients, sepsis
from sepsimart.dashboard.app.freshness import banner
from sepsimart.dashboard.app.guide import PURPOSES, terms_in
from sepsimart.dashboard.app.layout import Widgets, show
from sepsimart.dashboard.markup import block_html, masthead_html, stylesheet
from sepsimart.dashboard.sections import mending
from sepsimart.dashboard.sections.pages import pages, slug
from sepsimart.python_assets.display.blocks import Callout, Text
from sepsimart.python_assets.display.release import whole_release
from sepsimart.python_assets.display.section import Content
from sepsimart.python_assets.errors import FolderBusyError, SepsimartError, without_data
from sepsimart.python_assets.warehouse.attempts import read_attempts
from sepsimart.python_assets.warehouse.connection import DamagedError, open_warehouse

_POLL_SECONDS = 3


def main(warehouse: Path) -> None:
    st.set_page_config(page_title="sepsimart", layout="wide")
    st.html(f"<style>{stylesheet('blocks.css')}{stylesheet('app.css')}</style>")
    shared = pages(*mending.SECTIONS)
    of_stays = {"Patients": patients.blocks, "Current risk": current.blocks, "Sepsis": sepsis.blocks}
    contents: dict[str, Content] = {"Overview": shared["Overview"], **of_stays, **shared}
    menu = [
        st.Page(partial(_page, warehouse, title, content), title=title, url_path=slug(title))
        for title, content in contents.items()
    ]
    page = st.navigation(menu, position="top")
    _rerun_on_new_release(warehouse, _identity(warehouse))
    page.run()


def _page(warehouse: Path, title: str, content: Content) -> None:
    """Draws a page. It uses one connection, so a release that is published meanwhile cannot mix into it."""
    masthead, freshness, shown = st.container(), st.container(key="freshness"), None
    try:
        with open_warehouse(warehouse) as connection:
            release = whole_release(connection)
            masthead.html(masthead_html(release.about))
            shown = release.about["release_id"], release.about["published_at"]
            with freshness:
                _show_freshness(warehouse.parent, shown)
            with st.container(key="guide"):
                show([Text(PURPOSES[title])] if title in PURPOSES else [])
                # The terms are known only once the page is drawn. Their line is there before, so that nothing moves.
                terms = st.empty()
                terms.html(block_html(replace(terms_in(""), why_empty="The page is still loading."), may_fold=True))
            terms.html(block_html(terms_in(show(content(release, Widgets()))), may_fold=True))
    except FolderBusyError as error:
        show([Callout("The warehouse is in use.", [str(error), "Then reload this page."], "warning")])
    except DamagedError as error:
        show([Callout("The warehouse is damaged.", [str(error)], "warning")])
    except SepsimartError as error:
        show([Callout("There is nothing to show yet.", [str(error), "This page will refresh by itself."])])
    except Exception as error:
        print(without_data(error, "sepsimart dashboard"), file=sys.stderr, flush=True)
        show([Callout("This page failed.", ["The terminal says where. Please report the fault."], "warning")])
    if not shown:
        with freshness:
            _show_freshness(warehouse.parent, None)


@st.fragment(run_every=_POLL_SECONDS)
def _show_freshness(out: Path, shown: tuple[str, datetime] | None) -> None:
    """Draws the banner every few seconds, so that a page which is left open shows later runs."""
    show(banner(read_attempts(out), shown, datetime.now(UTC).replace(tzinfo=None)))


@st.fragment(run_every=_POLL_SECONDS)
def _rerun_on_new_release(warehouse: Path, shown: tuple[int, int] | None) -> None:
    if _identity(warehouse) != shown:
        st.rerun()


def _identity(warehouse: Path) -> tuple[int, int] | None:
    try:
        status = warehouse.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns
