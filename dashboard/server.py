"""Serves the Streamlit app behind a token, with everything that would reach the network turned off."""

import os
from contextlib import suppress
from pathlib import Path

from sepsimart.python_assets.display.charts.style import BLUE, INK
from sepsimart.python_assets.warehouse.workspace import WAREHOUSE
from sepsimart.python_assets.web.access import choose_token
from sepsimart.python_assets.web.ports import HOST, listen, print_address, serve_guarded

# Environment variables outrank the user's own Streamlit settings files.
_SETTINGS = {
    "STREAMLIT_SERVER_ALLOWED_HOSTS": f"{HOST} localhost",
    "STREAMLIT_SERVER_ENABLE_CORS": "true",
    "STREAMLIT_SERVER_ENABLE_XSRF_PROTECTION": "true",
    "STREAMLIT_SERVER_ENABLE_AGENT_API": "false",
    "STREAMLIT_SERVER_BASE_URL_PATH": "/",
    "STREAMLIT_SERVER_HEADLESS": "true",
    "STREAMLIT_SERVER_FILE_WATCHER_TYPE": "none",
    "STREAMLIT_BROWSER_GATHER_USAGE_STATS": "false",
    "STREAMLIT_CLIENT_TOOLBAR_MODE": "minimal",
    "STREAMLIT_CLIENT_SHOW_ERROR_DETAILS": "none",
    "STREAMLIT_CLIENT_SHOW_ERROR_LINKS": "false",
    "STREAMLIT_GLOBAL_DEVELOPMENT_MODE": "false",
    "STREAMLIT_LOGGER_LEVEL": "critical",  # its warnings and tracebacks can quote patients' values
    "STREAMLIT_THEME_BASE": "light",
    "STREAMLIT_THEME_PRIMARY_COLOR": BLUE,
    "STREAMLIT_THEME_TEXT_COLOR": INK,
}


def serve_dashboard(out: Path, port: int) -> None:
    """Runs until it is interrupted or terminated."""
    token, warehouse = choose_token(), out.absolute() / WAREHOUSE
    with listen(port) as listener, suppress(KeyboardInterrupt):
        print_address(f"The dashboard of {out}", listener, token)
        # Streamlit reads its settings once, so they must be in place before it is imported.
        os.environ |= _SETTINGS
        import streamlit as st

        from sepsimart.dashboard.app.script import main

        serve_guarded(st.App(lambda: main(warehouse)), listener, token)
