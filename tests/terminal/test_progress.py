"""What a command of one long step shows while it works."""

import pytest

from sepsimart.orchestration.cli.terminal.progress import working


@pytest.mark.parametrize("is_terminal", [True, False])
def test_only_a_terminal_sees_it_and_never_on_standard_output(is_terminal, monkeypatch, capsys):
    monkeypatch.setenv("TTY_COMPATIBLE", str(int(is_terminal)))
    monkeypatch.setenv("TERM", "xterm")
    with working("Exporting [all]"):
        pass
    out, err = capsys.readouterr()
    assert (out, "Exporting [all]" in err, bool(err)) == ("", is_terminal, is_terminal)
