"""How Streamlit is started. Nothing here listens or connects."""

import socket
from unittest.mock import Mock

from streamlit import config, net_util
from streamlit.web import bootstrap
from streamlit.web.server.server_util import is_url_from_allowed_origins

from tests.support.commands import sepsimart


def test_the_users_own_streamlit_settings_open_nothing(tmp_path, monkeypatch):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit" / "config.toml").write_text(
        '[server]\naddress = "0.0.0.0"\nenableCORS = false\n[browser]\ngatherUsageStats = true\n'
    )
    monkeypatch.chdir(tmp_path)
    look_up = Mock()
    monkeypatch.setattr(net_util, "get_external_ip", look_up)
    monkeypatch.setattr(net_util, "get_internal_ip", look_up)
    monkeypatch.setattr(bootstrap, "run", Mock())
    assert sepsimart("dashboard", "--port", 0).status == 0
    assert config.get_option("server.address") == "127.0.0.1"
    assert config.get_option("browser.gatherUsageStats") is False
    assert not is_url_from_allowed_origins("http://elsewhere.invalid")
    look_up.assert_not_called()


def test_a_taken_port_gets_a_message():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        finished = sepsimart("dashboard", "--port", taken.getsockname()[1])
    assert (finished.status, "--port" in finished.err) == (2, True)
