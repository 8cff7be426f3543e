"""docs/how-to/own-check.md, followed to the letter, and the site that `sepsimart docs` makes of those runs."""

import json
import re
import runpy
import shlex
import shutil
import sys
from contextlib import chdir
from pathlib import Path

import pytest

from sepsimart import Warehouse
from sepsimart.python_assets.warehouse.tables import PACKAGE
from tests.support.commands import sepsimart
from tests.support.pages import blocks, write_files
from tests.support.studies import plain_stays, write_study

pytestmark = pytest.mark.slow
PAGE = "how-to/own-check.md"
PLANTED_LACTATE = 23.4567
MARKUP = "<script>alert(1)</script> {{ 6 * 7 }} $x"


def follow_page(folder, n_stays, *more_expectations):
    """Returns how each of the page's commands ended."""
    stays = plain_stays(n_stays)
    stays.loc[0, "lactate"] = PLANTED_LACTATE
    write_study(folder, stays, validation={"bootstrap": 20})
    write_files(PAGE, folder)
    suite = json.loads((folder / "checks/stays.json").read_text())
    suite["expectations"] += more_expectations
    (folder / "checks/stays.json").write_text(json.dumps(suite))
    with chdir(folder), pytest.MonkeyPatch.context() as patch:
        patch.setenv("GX_ANALYTICS_ENABLED", "false")
        runpy.run_path("make_suite.py")
        return [sepsimart(*shlex.split(line)[1:]) for line in blocks(PAGE, "sh")[0].splitlines()]


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folder = tmp_path_factory.mktemp("published")
    return folder, follow_page(folder, 80)


@pytest.fixture(scope="module")
def blocked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blocked")
    withdrawn = {
        "type": "expect_column_values_to_not_be_in_set",
        "kwargs": {"column": "stay_id", "value_set": ["stay00007"]},
        "description": MARKUP,
    }
    return folder, follow_page(folder, 40, withdrawn)


def pages(folder):
    site = folder / "site"
    return {str(file.relative_to(site)): file.read_text() for file in site.rglob("*.html")}


def test_the_page_adds_a_check_and_a_warning(published):
    folder, ended = published
    assert [each.status for each in ended] == [0, 0, 0]
    rows = Warehouse(folder / "sepsimart-out").sql("from quality_checks where name like '%expect%' order by name")
    assert rows[["name", "passed", "blocking", "observed"]].to_numpy().tolist() == [
        ["marker_values__value__expect_column_values_to_be_between", False, False, 1],
        ["stays__expect_table_row_count_to_be_between", True, True, 80],
    ]
    assert "marker_values__value__expect_column_values_to_be_between" in ended[0].out
    assert "The last attempt was published" in pages(folder)["index.html"]
    assert "warned" in pages(folder)["data_docs/validations/own/marker_values/run/last/frame.html"]


def test_a_failure_blocks_as_the_page_says(blocked):
    folder, (run, _, docs) = blocked
    assert (run.status, docs.status) == (3, 0)
    assert blocks(PAGE, "text")[0].strip() in run.err
    assert not (folder / "sepsimart-out" / "warehouse.duckdb").exists()
    assert "The result gate stopped it" in pages(folder)["index.html"]
    results = pages(folder)["data_docs/validations/own/stays/run/last/frame.html"]
    assert "&lt;script&gt;alert(1)&lt;/script&gt; {{ 6 * 7 }} $x" in results
    assert not any("<script" in text for name, text in pages(folder).items() if name != "dbt.html")


@pytest.mark.parametrize("attempt", ["published", "blocked"])
def test_no_id_value_or_path_is_told_and_every_link_leads_somewhere(attempt, request):
    folder, ended = request.getfixturevalue(attempt)
    kept = [file.read_text() for file in (folder / "sepsimart-out").rglob("*.json*")]
    for text in (*pages(folder).values(), *kept, *(each.out + each.err for each in ended)):
        assert "stay000" not in text
        assert str(PLANTED_LACTATE) not in text
    for name, text in pages(folder).items():
        assert not any(
            str(path) in text for path in (folder.parent, PACKAGE.resolve(), sys.prefix, Path.home() / ".cache")
        )
        for link in re.findall(r'href="([^"#]+)"', text) if name != "dbt.html" else ():
            assert (folder / "site" / name).parent.joinpath(link).is_file()


def test_a_folder_that_is_not_ours_is_left_alone(published, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    refused = sepsimart("docs", tmp_path, "--out", published[0] / "sepsimart-out")
    assert (refused.status, "holds other files" in refused.err) == (2, True)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"index.html": "mine"}


def test_an_earlier_site_is_replaced_and_a_later_failure_is_told(published, blocked, tmp_path):
    shutil.copytree(published[0] / "site", tmp_path / "site")
    (tmp_path / "site" / "notes.txt").write_text("mine")
    (tmp_path / "site" / "data_docs" / "stale.html").touch()
    out = shutil.copytree(blocked[0] / "sepsimart-out", tmp_path / "out")
    assert sepsimart("run", tmp_path / "absent.yml", "--out", out).status == 2
    assert sepsimart("docs", tmp_path / "site", "--out", out).status == 0
    assert pages(tmp_path).keys() == pages(blocked[0]).keys()
    assert "A later run" in pages(tmp_path)["index.html"]
    assert "A later run" not in pages(blocked[0])["index.html"]
    assert (tmp_path / "site" / "notes.txt").read_text() == "mine"


def test_before_any_run_there_is_no_site(tmp_path):
    refused = sepsimart("docs", tmp_path / "site", "--out", tmp_path / "out")
    assert (refused.status, "holds no results" in refused.err) == (2, True)
    assert list(tmp_path.iterdir()) == []


def test_no_page_asks_the_network_for_anything(blocked, browser):
    page, asked = browser.new_page(), []
    page.route(re.compile("^https?:"), lambda route: (asked.append(route.request.url), route.abort()))
    for name in pages(blocked[0]):
        page.goto((blocked[0] / "site" / name).as_uri())
    page.goto((blocked[0] / "site" / "dbt.html").as_uri() + "#!/model/model.sepsimart.stays?g_v=1")
    page.get_by_text("outcome_status").first.wait_for(state="attached")
    assert asked == []
