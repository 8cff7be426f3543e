"""The HTML report in Chromium, on screen and in print."""

import pytest
from playwright.sync_api import expect

from tests.dashboard.releases import SCRIPT
from tests.support.commands import sepsimart

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]


@pytest.mark.parametrize("name", ["hostile", "admission"])
def test_the_report_opens_offline_and_prints(tab, name, request, tmp_path):
    file = tmp_path / "report.html"
    assert sepsimart("report", file, "--out", request.getfixturevalue(f"{name}_out")).status == 0
    tab.context.set_offline(True)
    tab.goto(file.as_uri())
    expect(tab.locator("h1")).to_have_text(SCRIPT if name == "hostile" else "synthetic admission demo")
    expect(tab.locator(".sm-facts").first).to_have_css("display", "flex")  # the policy lets the stylesheet in
    assert tab.locator("figure svg").count() >= 15
    tab.emulate_media(media="print")
    tab.set_viewport_size({"width": 680, "height": 1000})  # A4 within its margins
    assert tab.evaluate("document.documentElement.scrollWidth") <= 680
    assert tab.pdf(format="A4").startswith(b"%PDF")
