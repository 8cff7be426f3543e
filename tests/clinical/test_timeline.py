"""A stay's timeline on the dashboard, from synthetic records."""

import pytest

from sepsimart.dashboard.sections import timeline
from sepsimart.python_assets.display.timelines import Timelines
from sepsimart.python_assets.warehouse.connection import open_warehouse
from tests.clinical.test_models import CLINICAL
from tests.dashboard.releases import altered, charts, drawn, shareable_form, titled, words


def shown(out, group):
    with open_warehouse(out / "warehouse.duckdb") as connection:
        timelines = Timelines(connection)
        stay = timelines.of(timelines.listing("", group)["stay_id"].iloc[0])
    return stay, list(timeline.blocks(stay))


def test_a_stay_in_shock_shows_each_reason(records_out):
    stay, blocks = shown(records_out, "shock")
    verdict, sepsis = blocks[1], stay.sepsis
    assert verdict.title.startswith(f"Septic shock, with the onset of sepsis at {sepsis['onset_at']:%Y-%m-%d %H:%M}")
    assert f"SOFA {sepsis['sofa']} at {sepsis['sofa_at']:%Y-%m-%d %H:%M}" in verdict.lines[1]
    assert {"Culture", "Antibiotic", "Infusion", "Lactate"} == set(titled(blocks, "Events").rows["Event"])
    [chart] = charts(blocks)
    chart.to_dict(validate=True)
    assert {"Antibiotic", "Vasoactive drug"} <= {row["kind"] for row in drawn(chart, "kind")}


def test_only_measured_hours_are_drawn(records_out, tmp_path):
    out = altered(records_out, tmp_path, "update sofa_hourly set liver = if(hour in (2, 3, 5), 1, null)")
    stay, blocks = shown(out, "sepsis")
    bars = [bar for bar in drawn(charts(blocks)[0], "organ") if bar["organ"] == "Liver"]
    first = stay.hour(stay.hours["ends_at"][0])
    assert [bar[end] - first for bar in bars for end in ("start", "end")] == pytest.approx([1, 3, 4, 5])


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("update sofa_hourly set sofa = 1", "never reached 2"),
        ("delete from sofa_hourly", "no hourly SOFA"),
        ("update sofa_hourly set sofa = 2; delete from suspected_infections", "No antibiotic was started"),
        ("delete from stay_events where kind = 'culture'", "cannot be assessed"),
    ],
)
def test_a_stay_without_sepsis_says_why(records_out, tmp_path, change, said):
    _, blocks = shown(altered(records_out, tmp_path, change), "none")
    assert said in words(blocks[:2])


def test_no_clinical_table_is_shareable(records_out):
    assert "stay_events" in CLINICAL
    assert not set(CLINICAL) & set(shareable_form(records_out))
