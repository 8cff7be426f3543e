"""Starts Streamlit on this machine's loopback address, with everything that would reach the network turned off."""

from pathlib import Path

from streamlit import net_util
from streamlit.web import bootstrap

from sepsimart.dashboard.charts.style import BLUE, INK
from sepsimart.orchestration.ports import HOST, require_free_port
from sepsimart.orchestration.workspace import WAREHOUSE

# These outrank the user's own Streamlit settings.
OPTIONS = {
    "server.address": HOST,
    "server.allowedHosts": [HOST, "localhost"],  # a web page cannot reach us by pointing its own name here
    "server.enableCORS": True,
    "server.enableXsrfProtection": True,
    "server.enableAgentApi": False,
    "server.baseUrlPath": "",
    "server.headless": True,
    "server.fileWatcherType": "none",
    "browser.gatherUsageStats": False,
    "client.toolbarMode": "minimal",
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "global.developmentMode": False,
    "logger.level": "critical",  # its warnings and tracebacks can quote patients' values
    "logger.hideWelcomeMessage": True,
    "runner.magicEnabled": False,
    "theme.base": "light",
    "theme.primaryColor": BLUE,
    "theme.textColor": INK,
}


def serve_dashboard(out: Path, port: int) -> None:
    """Runs until it is interrupted or terminated."""
    require_free_port(port)
    # Faced with a request from another site, Streamlit would ask the internet for this machine's address.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]
    options = OPTIONS | {"server.port": port}
    bootstrap.load_config_options(options)
    print(f"The dashboard of {out} is starting at http://{HOST}:{port}. Ctrl-C stops it.", flush=True)
    bootstrap.run(str(Path(__file__).parent / "app" / "script.py"), False, [str(out.absolute() / WAREHOUSE)], options)
