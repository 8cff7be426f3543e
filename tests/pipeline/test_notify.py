"""Notifications, as an HTTP and an SMTP server on this machine receive them."""

import json
import logging
import re
import socket
import threading
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import duckdb
import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from requests.adapters import HTTPAdapter

from sepsimart import InputError, Warehouse
from sepsimart.expectations.input_gate import INPUT_GATE
from sepsimart.orchestration.definitions.refresh import open_refresh
from sepsimart.python_assets.study_file import load_study
from tests.support.commands import sepsimart

SECRET = "s3cret-t0ken"


@pytest.fixture(autouse=True)
def only_this_machine(monkeypatch):
    look_up = socket.getaddrinfo

    def loopback_alone(host, *arguments, **options):
        assert host == "127.0.0.1"
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_alone)


@pytest.fixture
def hook(monkeypatch):
    """A webhook whose path is a secret in the environment."""
    hook = SimpleNamespace(received=[], status=200)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if hook.status == 200 and SECRET in self.path:
                hook.received.append(body)
            self.send_response(hook.status)
            self.end_headers()

        def log_message(self, *arguments):
            pass

    monkeypatch.setenv("HOOK_TOKEN", SECRET)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        hook.port = server.server_port
        hook.address = f"json://127.0.0.1:{hook.port}/${{HOOK_TOKEN}}"
        hook.subjects = lambda: [body["title"].removeprefix("sepsimart, test: ") for body in hook.received]
        yield hook
        server.shutdown()


def set_drift(out, *names):
    with duckdb.connect(out / "warehouse.duckdb") as warehouse:
        warehouse.execute("delete from drift")
        warehouse.executemany(
            "insert into drift (kind, name, drifted, n_training, n_stays) values ('marker', ?, ?, 80, ?)",
            [("steady", False, 80), ("of too few to share", True, 9), *((name, True, 80) for name in names)],
        )


def test_a_blocked_refresh_is_told_by_its_checks_and_then_its_recovery_once(published, quick_study, hook):
    _, out = published
    assert sepsimart("run", quick_study(notify=hook.address), "--out", out).status == 0
    assert hook.received == []
    blocked = sepsimart("run", quick_study(53, notify=hook.address), "--out", out)
    assert (blocked.status, "34% smaller" in blocked.err) == (3, True)
    for _ in range(2):
        sepsimart("run", quick_study(notify=hook.address), "--out", out)
    assert hook.subjects() == ["refresh blocked", "refresh recovered"]
    text = hook.received[0]["message"]
    assert "cohort_has_not_shrunk" in text
    for check in INPUT_GATE.checks:
        text = text.replace(check.description, "")
    assert not re.search(r"\d|\.yml|\.csv", re.sub(r"\d{4}-\d\d-\d\d \d\d:\d\d|\d{8}-\d{6}-\d{3}", "", text))
    rows = Warehouse(out).sql("from refresh_attempts where status = 'blocked'")
    assert "smaller" in rows["cause"].item()


def test_a_study_file_that_cannot_be_read_tells_the_addresses_of_the_last_run(published, quick_study, hook):
    _, out = published
    study = quick_study(notify=[hook.address])
    sepsimart("run", study, "--out", out)
    study.write_text("name: [")
    sepsimart("run", study, "--out", out)
    study.unlink()
    sepsimart("run", study, "--out", out)
    assert hook.subjects() == ["refresh failed"] * 2
    assert out.parent.name not in json.dumps(hook.received)

    sepsimart("run", quick_study(), "--out", out)
    sepsimart("run", quick_study(markres={}), "--out", out)
    assert len(hook.received) == 2, "the address was taken out of the study"


def test_only_new_drift_is_told(published, quick_study, hook):
    _, out = published
    for drifted in (["lactate"], ["lactate"], ["lactate", "gcs"], ["gcs"], ["lactate", "gcs"]):
        set_drift(out, *drifted)
        assert sepsimart("run", quick_study(notify=hook.address), "--out", out).status == 0
    assert hook.subjects() == ["new drift"] * 3
    assert [re.findall("- marker (.*)", body["message"]) for body in hook.received] == [
        ["lactate"],
        ["gcs"],
        ["lactate"],
    ]


def test_an_interrupted_run_is_told_by_the_next(published, quick_study, hook):
    study, out = quick_study(notify=hook.address), published[1]
    with pytest.raises(KeyboardInterrupt), open_refresh(study, out):
        raise KeyboardInterrupt
    sepsimart("run", study, "--out", out)
    assert hook.subjects() == ["refresh interrupted", "refresh recovered"]


def test_a_message_that_is_lost_shows_without_its_secret_and_is_sent_again(published, quick_study, hook, caplog):
    study, out = quick_study(notify=[hook.address, "${NOT_SET}"]), published[1]
    caplog.set_level(logging.DEBUG)
    set_drift(out, "lactate")
    hook.status = 500
    finished = sepsimart("run", study, "--out", out)
    recorded = Warehouse(out).sql("from refresh_attempts")["notify_error"].item()
    assert finished.status == 0
    for text in (finished.err, recorded):
        assert 'notify 1: the message "new drift" was not delivered' in text
        assert "notify 2: set NOT_SET in the environment" in text
    assert SECRET not in finished.out + finished.err + caplog.text
    assert [file for file in out.rglob("*") if file.is_file() and SECRET.encode() in file.read_bytes()] == []
    hook.status = 200
    sepsimart("run", study, "--out", out)
    assert hook.subjects() == ["new drift"]


@pytest.mark.slow
def test_a_release_survives_a_failed_notification_and_holds_no_address(quick_study, tmp_path, hook):
    out, hook.status = tmp_path / "out", 500
    sepsimart("run", quick_study(notify=hook.address, markres={}), "--out", out)
    finished = sepsimart("run", quick_study(notify=hook.address), "--out", out)
    assert (finished.status, '"refresh recovered" was not delivered' in finished.err) == (0, True)
    assert "127.0.0.1" not in Warehouse(out).sql("from release")["settings"].item()
    assert Warehouse(out).sql("from refresh_attempts order by attempt")["status"].tolist() == ["failed", "published"]


@pytest.mark.filterwarnings("ignore::UserWarning:aiosmtpd", "ignore::DeprecationWarning:aiosmtpd")
def test_e_mail_with_an_awkward_password_and_an_awkward_name(quick_study, tmp_path, monkeypatch):
    password, mails = "p@ss/w#rd?&:%41", []
    monkeypatch.setenv("SMTP_PASSWORD", password)

    class Inbox:
        async def handle_DATA(self, server, session, envelope):
            mails.append((session.authenticated, envelope.rcpt_tos, envelope.content))
            return "250 OK"

    def log_in(server, session, envelope, mechanism, given):
        return AuthResult(success=given.password.decode() == password, handled=False)

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = Controller(
        Inbox(), "127.0.0.1", port, server_hostname="test", authenticator=log_in, auth_require_tls=False
    )
    address = f"mailto://robot:${{SMTP_PASSWORD}}@127.0.0.1:{port}?from=robot@example.org&to=icu@example.org"
    server.start()
    try:
        study = quick_study(name="ICU\nBcc: x@example.org", notify=address, markres={})
        assert sepsimart("run", study, "--out", tmp_path / "out").status == 2
    finally:
        server.stop()
    [(is_logged_in, recipients, content)] = mails
    mail = message_from_bytes(content, policy=policy.default)
    assert (is_logged_in, recipients, mail["Bcc"]) == (True, ["icu@example.org"], None)
    assert mail["Subject"] == "sepsimart, ICU Bcc: x@example.org: refresh failed"
    assert "It published nothing." in mail.get_body(("plain",)).get_content()


def test_teams_and_slack_get_their_own_formats(quick_study, tmp_path, hook, monkeypatch):
    send = HTTPAdapter.send

    def to_the_hook(adapter, request, **options):
        """Both insist on https, and Slack on its own host."""
        request.url = f"http://127.0.0.1:{hook.port}/{SECRET}"
        return send(adapter, request)

    monkeypatch.setattr(HTTPAdapter, "send", to_the_hook)
    monkeypatch.setenv("SLACK_TOKENS", "T0000000/B0000000/abcdefgh")
    addresses = ["slack://${SLACK_TOKENS}", f"workflows://127.0.0.1:{hook.port}/abc123/${{HOOK_TOKEN}}"]
    sepsimart("run", quick_study(name="<!channel>", notify=addresses, markres={}), "--out", tmp_path / "out")
    slack, teams = map(json.dumps, hook.received)
    assert "AdaptiveCard" in teams
    assert "<!channel>" not in slack
    for text in (slack, teams):
        assert "refresh failed" in text
        assert "github" not in text


@pytest.mark.parametrize(
    ("address", "advice"),
    [
        (f"mailtos://robot:{SECRET}@127.0.0.1?to=${{WHO}}", "out of the study file"),
        (f"mailtos://127.0.0.1?user=robot@example.org&pass={SECRET}", "out of the study file"),
        (f"json://127.0.0.1/?+Authorization=Bearer {SECRET}", "out of the study file"),
        (f"workflows://127.0.0.1/abc123/{SECRET}", "out of the study file"),
        (f"https://127.0.0.1/{SECRET}", "no Apprise address"),
        ("icu@example.org", "no Apprise address"),
    ],
)
def test_a_bad_address_is_refused_without_being_quoted(quick_study, address, advice):
    with pytest.raises(InputError, match=f"notify.0: .*{advice}") as refused:
        load_study(quick_study(notify=address))
    assert SECRET not in str(refused.value)
