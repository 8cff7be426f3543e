"""The dashboard's pages in Chromium. One server runs throughout, and each test publishes a release under it."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from sepsimart import Warehouse
from tests.dashboard.releases import FORMULA, MARKDOWN, SCRIPT, altered, charts, opened, renamed
from tests.dashboard.releases import page as blocks_of
from tests.dashboard.serving import publish, served
from tests.support.commands import sepsimart

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]

PAGES = ("Patients", "Index", "Validation", "Survival", "Models", "Data and drift", "Overview")


def visit(tab, out, title):
    """Waits until the page has drawn all of its charts."""
    tab.get_by_role("link", name=title, exact=True).click()
    if title == "Patients":
        n_charts, last_words = 2, "Its markers"
    else:
        with opened(out) as release:
            blocks = blocks_of(release, title)
        n_charts = sum(len(getattr(chart, "concat", [chart])) for chart in charts(blocks))
        last_words = getattr(blocks[-1], "title", None) or blocks[-1].text
    expect(tab.get_by_text(last_words, exact=True).last).to_be_visible()
    expect(tab.locator('[data-stale="true"]')).to_have_count(0)
    expect(tab.locator('[data-testid="stVegaLiteChart"] :is(svg, canvas).marks')).to_have_count(n_charts)
    expect(tab.locator('[data-testid="stException"], [data-testid="stAppDeployButton"]')).to_have_count(0)
    expect(tab.locator(".sm-notice")).to_contain_text("For research only")


def open_at(tab, server, path):
    tab.goto(f"{server.url}{path}{'&' if '?' in path else '?'}token={server.token}")


def heading(tab):
    return tab.locator("h3").first


def reason(tab):
    return tab.locator(".sm-callout").first


def choose(tab, question, option):
    box = tab.get_by_role("combobox", name=question)
    # Scrolling closes an open list, so it has to be over before the click.
    box.evaluate("box => box.scrollIntoView({block: 'center'})")
    box.hover()
    box.click()
    tab.get_by_role("option", name=option, exact=True).click()


def test_a_new_release_shows_without_a_restart_or_a_reload(tab, server, demo_out, admission_out):
    shutil.rmtree(served(server), ignore_errors=True)
    tab.goto(server.address)
    expect(tab.get_by_text("there is no warehouse yet")).to_be_visible()
    for out, study in ((demo_out, "synthetic index demo"), (admission_out, "synthetic admission demo")):
        publish(server, out)
        expect(tab.locator("h1")).to_have_text(study)


def test_a_failed_refresh_shows_on_an_open_page_and_on_every_other(tab, server, demo_out, tmp_path):
    shutil.rmtree(served(server), ignore_errors=True)
    tab.goto(server.address)
    expect(tab.get_by_text("there is no warehouse yet")).to_be_visible()
    (tmp_path / "study.yml").write_text("name: [")
    assert sepsimart("run", tmp_path / "study.yml", "--out", served(server)).status == 2
    expect(tab.get_by_text("not valid YAML")).to_be_visible()
    publish(server, demo_out)
    for title in PAGES:
        visit(tab, demo_out, title)
        expect(tab.get_by_text("failed. This release was built")).to_be_visible()
    shutil.rmtree(served(server))


@pytest.mark.parametrize("name", ["demo", "admission", "frozen"])
def test_every_page(tab, server, name, request):
    publish(server, out := request.getfixturevalue(f"{name}_out"))
    logged = server.log.read_text()
    tab.goto(server.address)
    for title in PAGES:
        visit(tab, out, title)
    assert server.log.read_text() == logged


def test_a_reader_finds_a_stay(tab, server, demo_out):
    publish(server, demo_out)
    worst = Warehouse(demo_out).sql("select stay_id from index_scores order by bei")["stay_id"]
    tab.goto(server.address)
    visit(tab, demo_out, "Patients")
    expect(tab.locator("h3")).to_have_text(f"Stay {worst.iloc[0]}")
    tab.locator('[data-testid="stDataFrame"]').click(position={"x": 18, "y": 35 * 3 + 18})
    expect(tab.locator("h3")).to_have_text(f"Stay {worst.iloc[2]}")
    choose(tab, "Order", "Lowest risk first")
    expect(tab.locator("h3")).to_have_text(f"Stay {worst.iloc[-1]}")
    tab.get_by_label("Stay or patient id").fill("-042")
    tab.keyboard.press("Enter")
    expect(tab.locator("h3")).to_have_text("Stay synthetic-042")


def test_a_stay_has_an_address_and_stays_chosen(tab, server, demo_out, tmp_path):
    publish(server, demo_out)
    tab.goto(f"{server.url}patients?stay=synthetic-042&token=wrong")
    tab.faults.clear()  # the refusal's status
    tab.get_by_label("Token").fill(server.token)
    tab.keyboard.press("Enter")
    expect(heading(tab)).to_have_text("Stay synthetic-042")
    tab.locator('[data-testid="stDataFrame"]').click(position={"x": 90, "y": 35 * 2 + 18})
    second = Warehouse(demo_out).sql("select stay_id from index_scores order by bei")["stay_id"][1]
    expect(heading(tab)).to_have_text(f"Stay {second}")
    assert tab.url == f"{server.url}patients?stay={second}"
    choose(tab, "Score", "Shaped index")
    expect(tab.get_by_text("add up to this stay's log-odds")).to_be_visible()
    expect(heading(tab)).to_have_text(f"Stay {second}")
    reordered = "update scores set probability = 1 - probability", "update release set study = 'next', release_id = '9'"
    publish(server, altered(demo_out, tmp_path / "next", *reordered))
    expect(tab.locator("h1")).to_have_text("next")
    expect(tab.locator('[data-stale="true"]')).to_have_count(0)
    expect(heading(tab)).to_have_text(f"Stay {second}")
    publish(server, altered(demo_out, tmp_path / "without", f"delete from stays where stay_id = '{second}'"))
    expect(reason(tab)).to_contain_text(f"Stay {second} is not in this release.")
    assert "synthetic-" not in server.log.read_text()


def test_an_exact_id_comes_first_and_the_reason_tells_what_is_lacking(tab, server, demo_out, tmp_path):
    largest = "update explanations set contribution = 0.5 where term = 'missing_markers'"
    publish(server, altered(renamed(demo_out, tmp_path / "ids", {"synthetic-052": "synthetic-0"}), tmp_path, largest))
    open_at(tab, server, "patients")
    expect(heading(tab)).to_have_text("Stay synthetic-080")
    tab.get_by_label("Stay or patient id").fill("SYNTHETIC-0")
    tab.keyboard.press("Enter")
    expect(heading(tab)).to_have_text("Stay synthetic-0")
    expect(reason(tab)).to_contain_text("Raising the risk most: Allowance for missing markers")
    expect(reason(tab)).to_contain_text("A value was set aside: Mean arterial pressure.")
    expect(tab.locator("tr", has_text="Mean arterial pressure (mmHg)")).to_contain_text("a value was set aside")


def test_the_list_of_septic_stays_follows_the_address_too(tab, server, records_out):
    publish(server, records_out)
    last = Warehouse(records_out).sql("select max(stay_id) from sofa_first_day").iloc[0, 0]
    open_at(tab, server, f"sepsis?stay={last}")
    expect(heading(tab)).to_have_text(f"Stay {last}")


def test_a_comparator_is_explained_in_its_own_direction(tab, server, frozen_out, tmp_path):
    """The early warning score is declared low when bad, and qSOFA's points go with fewer events."""
    low_is_bad = '{"comparators": {"mews": {"direction": "low_is_bad"}}}'
    out = altered(
        frozen_out,
        tmp_path,
        f"update release set settings = json_merge_patch(settings, '{low_is_bad}')",
        "update scores set risk_score = -risk_score where scorer = 'comparator:mews'",
        "update explanations set contribution = -contribution where scorer = 'comparator:mews'",
        "update scorers set slope = -1 where scorer = 'qsofa'",
        "update scores set probability = 0.5 - risk_score / 10 where scorer = 'qsofa'",
    )
    publish(server, out)
    open_at(tab, server, "patients?score=Early+warning+score")
    lowest = Warehouse(out).sql("select min(value) from comparator_values").iloc[0, 0]
    expect(reason(tab)).to_contain_text(f"Early warning score = {lowest:g}. A lower value counts as worse.")
    expect(reason(tab)).to_contain_text("and 0 a worse one")
    choose(tab, "Score", "Partial qSOFA")
    expect(reason(tab)).to_contain_text(re.compile("of 3 criteria met.*went with fewer events", re.DOTALL))
    choose(tab, "Order", "Lowest risk first")
    most = Warehouse(out).sql("select max(risk_score) from scores where scorer = 'qsofa'").iloc[0, 0]
    first = Warehouse(out).sql("select min(stay_id) from scores where scorer = 'qsofa' and risk_score = ?", [most])
    expect(heading(tab)).to_have_text(f"Stay {first.iloc[0, 0]}")
    expect(reason(tab)).to_contain_text(f"{most:g} of 3 criteria met")


def test_the_index_page_explains_its_counts_and_names_each_class(tab, server, demo, demo_out):
    publish(server, demo_out)
    open_at(tab, server, "index")
    judged, final = (
        demo.sql(f"select {size} as n from {table} group by energy_tier order by min({index})")["n"].astype(int)
        for size, table, index in (("max(n_stays)", "outcome_by_tier", "mean_bei"), ("count(*)", "index_scores", "bei"))
    )
    counts = "hold {}, {} and {} stays.*with the final fit.*hold {}, {} and {}".format(*judged, *final)
    expect(tab.get_by_text(re.compile(counts))).to_be_visible()
    classes = demo.sql("from tipping_taxonomy where tier is not null")["tier"]
    for name, n_markers in classes.value_counts().items():
        expect(tab.locator("svg.marks text", has_text=f"cohort's, {name}")).to_have_count(n_markers)
    # The terms replace their placeholder once the page is drawn, and arrive folded.
    expect(tab.locator(".st-key-guide td", has_text="Tipping marker").first).to_be_attached()
    tab.get_by_text("What the words on this page mean").click()
    expect(tab.get_by_role("cell", name="Tipping marker", exact=True)).to_be_visible()
    expect(tab.get_by_role("cell", name="Hazard ratio", exact=True)).to_have_count(0)


def test_charts_fit_a_narrow_screen_and_panels_stay_legible(tab, server, admission_out):
    publish(server, admission_out)
    tab.goto(server.address)
    visit(tab, admission_out, "Models")
    panels = tab.locator("svg.marks", has=tab.locator(".role-title"))
    expect(panels.filter(has_text="Procalcitonin").first).to_contain_text("log scale")
    expect(panels.filter(has_text="SpO2").first).not_to_contain_text("log scale")
    # Laid out again, and so neither cut off nor scaled down.
    fits = """() => [...document.querySelectorAll("svg.marks")].every(chart => {
        const box = chart.getBoundingClientRect();
        return box.right <= innerWidth && box.width >= 340 && Math.abs(box.width - chart.getAttribute("width")) < 4;
    })"""
    for width in (1400, 800):
        tab.set_viewport_size({"width": width, "height": 900})
        tab.wait_for_function(fits)
    assert panels.first.bounding_box()["height"] >= 240


def test_the_data_page_has_the_row_the_value_and_the_limit(tab, server, demo_out, tmp_path):
    failed = "set passed = false, observed = 2471, advice = 'See row 7.' where name = 'ids_are_unique'"
    publish(server, altered(demo_out, tmp_path, f"update quality_checks {failed}"))
    open_at(tab, server, "data-and-drift")
    cell = ["synthetic_stays.csv", "53", "synthetic-052", "Mean arterial pressure (“map”)", "780"]
    expect(tab.locator("tr", has_text="synthetic-052").locator("td")).to_have_text(
        [*cell, "outside the plausible range", "10 to 250 mmHg"]
    )
    expect(tab.locator("tr", has_text="See row 7.")).to_contain_text("2,471at most 0")
    choose(tab, "Cells set aside in", "Urea")
    expect(tab.get_by_role("cell", name="synthetic-052")).to_have_count(0)
    expect(tab.get_by_role("cell", name="haemolysed")).to_have_count(3)
    assert "haemolysed" not in server.log.read_text()


def test_users_text_stays_text(tab, server, hostile_out):
    publish(server, hostile_out)
    tab.goto(server.address)
    expect(tab.locator("h1")).to_have_text(SCRIPT)
    for title, drawn in (("Patients", MARKDOWN), ("Index", SCRIPT), ("Validation", FORMULA), ("Survival", MARKDOWN)):
        visit(tab, hostile_out, title)
        expect(tab.locator("svg.marks text", has_text=drawn).first).to_be_visible()
    choose(tab, "Divide the stays by", MARKDOWN)
    expect(tab.get_by_text(f"By thirds of {MARKDOWN} (mmol/L)")).to_be_visible()
    expect(tab.locator("img")).to_have_count(0)


def test_a_fault_shows_and_logs_no_value(tab, server, demo_out, tmp_path):
    publish(server, altered(demo_out, tmp_path, "update stays set outcome_status = 'a-private-value'"))
    tab.goto(server.address)
    tab.get_by_role("link", name="Patients").click()
    expect(tab.get_by_text("This page failed.")).to_be_visible()
    assert "KeyError" in server.log.read_text()
    assert "a-private-value" not in server.log.read_text() + tab.content()
