"""`sepsimart serve`, with the real page and daemon."""

import shutil
import signal
import stat
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from sepsimart import Warehouse
from sepsimart.orchestration.cli.serving import serve
from sepsimart.orchestration.definitions.schedules import QUIET_SECONDS, watch_inputs
from tests.support.commands import sepsimart
from tests.support.servers import client, started, wait_for, websocket_status
from tests.support.studies import plain_stays, write_study

TOKEN = "a-token-that-the-user-chose"


def runs(server):
    """Oldest first."""
    query = "{ runsOrError { ... on Runs { results { status tags { key } } } } }"
    answer = client().post(server.url + "graphql", json={"query": query}, headers={"Authorization": f"token {TOKEN}"})
    return answer.json()["data"]["runsOrError"]["results"][::-1]


def statuses(server):
    return [run["status"] for run in runs(server)]


def socket_folder(server):
    [folder] = {Path(address).parent for address in server.listening() if isinstance(address, str)}
    assert folder.name.startswith("sepsimart-")
    return folder


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture(scope="class")
def restarted(tmp_path_factory):
    """A server whose schedule fires every minute. Two before it in its folder were stopped during a run."""
    folder = tmp_path_factory.mktemp("served")
    study, out = write_study(folder, plain_stays(), validation={"bootstrap": 20}, schedule="* * * * *"), folder / "out"
    command, scratch, left = ("serve", study, "--out", out), out / ".sepsimart-build", {}
    for how in ("terminated", "power cut"):
        with started(*command, log=folder / f"{how}.log", token=TOKEN) as server:
            wait_for((scratch / "work.duckdb").exists)
            processes, temporary = server.processes(), socket_folder(server)
            if how == "power cut":
                for process in processes:
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
                server.process.wait()
                shutil.rmtree(temporary, ignore_errors=True)
        wait_for(lambda processes=processes: not any(map(is_alive, processes)), 60)
        left[how] = scratch.exists()
    assert left == {"terminated": False, "power cut": True}
    with started(*command, log=folder / "serve.log", token=TOKEN) as server:
        wait_for(lambda: statuses(server).count("SUCCESS") >= 2, 900)
        yield server, study, out


@pytest.mark.slow
@pytest.mark.xdist_group("serve")
class TestRestartedServer:
    def test_the_schedule_fires_after_runs_that_were_cut_short(self, restarted):
        server, _, out = restarted
        assert statuses(server)[:4] == ["FAILURE", "FAILURE", "SUCCESS", "SUCCESS"]
        assert any({"key": "dagster/schedule_name"} in run["tags"] for run in runs(server)[2:4])
        attempts = Warehouse(out).sql("select status from refresh_attempts order by started_at")["status"]
        assert list(attempts[:4]) == ["interrupted", "interrupted", "published", "unchanged"]
        assert len(Warehouse(out).sql("from release_history")) == 1, "the second run had nothing to do"

    def test_nothing_answers_without_the_token(self, restarted):
        url = restarted[0].url
        for path in ("", "graphql?query={version}", "server_info", "favicon.png", "download_debug/1", "logs/1/out"):
            assert client().get(url + path).status_code == 403
        assert client().post(url + "graphql", json={"query": "{version}"}).status_code == 403
        assert websocket_status(url + "graphql", subprotocols=["graphql-ws"]) == 403
        assert websocket_status(f"{url}graphql?token={TOKEN}", subprotocols=["graphql-ws"]) == 101

    def test_it_listens_on_the_guarded_port_and_in_a_private_folder(self, restarted):
        server = restarted[0]
        addresses = server.listening()
        paths = {address for address in addresses if isinstance(address, str)}
        assert addresses - paths == {("127.0.0.1", urlsplit(server.url).port)}
        assert {stat.S_IMODE(Path(path).parent.stat().st_mode) for path in paths} == {0o700}

    def test_the_address_opens_the_page_in_a_browser(self, restarted, browser):
        server = restarted[0]
        with browser.new_context() as context:
            tab, refused, foreign = context.new_page(), [], []
            tab.route(lambda url: not url.startswith(server.url), lambda r: (foreign.append(r.request.url), r.abort()))
            assert tab.goto(server.url + "runs").status == 403
            tab.on("response", lambda answer: answer.status == 403 and refused.append(answer.url))
            tab.goto(f"{server.url}runs?token={TOKEN}")
            expect(tab.get_by_text("Success").first).to_be_visible(timeout=120_000)
            assert (TOKEN in tab.url, refused, foreign) == (False, [], [])

    def test_no_token_or_patient_is_left_where_others_can_read_it(self, restarted):
        server, _, out = restarted
        for process in server.processes():
            with suppress(psutil.NoSuchProcess):
                assert TOKEN not in " ".join(process.cmdline())
        for path in [server.log, *(out / ".dagster").rglob("*")]:
            with suppress(FileNotFoundError, IsADirectoryError):
                assert TOKEN.encode() not in path.read_bytes()
                assert b"stay000" not in path.read_bytes()
                assert path == server.log or not path.stat().st_mode & 0o007

    def test_a_second_server_is_refused(self, restarted):
        _, study, out = restarted
        finished = sepsimart("serve", study, "--out", out, "--port", 0)
        assert (finished.status, "another `sepsimart serve`" in finished.err) == (4, True)


@pytest.mark.slow
def test_nothing_outlives_a_killed_server(tmp_path):
    study = write_study(tmp_path, plain_stays())
    with started("serve", study, "--out", tmp_path / "out", log=tmp_path / "log", token=TOKEN) as server:
        assert runs(server) == []
        processes, temporary = server.processes(), socket_folder(server)
        server.process.send_signal(signal.SIGKILL)
        server.process.wait()
    wait_for(lambda: not any(map(is_alive, processes)), 60)
    assert not temporary.exists()


def test_the_databases_are_made_before_any_process_starts(tmp_path, monkeypatch):
    """Processes that find none race to make them."""
    study, made = write_study(tmp_path, plain_stays()), set()
    monkeypatch.setattr(serve, "_run_dagster", lambda workspace, _: made.update(workspace.parent.rglob("*.db")))
    assert sepsimart("serve", study, "--out", tmp_path / "out", "--port", 0).status == 0
    assert {file.name for file in made} == {"runs.db", "index.db", "schedules.db"}


def test_the_sensor_asks_for_one_refresh_after_each_start(tmp_path):
    study, cursor, requests = write_study(tmp_path, plain_stays()), None, []
    for tick, served_since in enumerate([1.0, 1.0, 1.0, 2.0, 2.0, 2.0]):
        result = watch_inputs(study, cursor, tick * QUIET_SECONDS, served_since)
        cursor = result.cursor or cursor
        requests.append(len(result.run_requests or []))
    assert requests == [0, 1, 0, 0, 1, 0]
