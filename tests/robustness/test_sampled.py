"""A cohort above `robustness.max_stays`."""

import numpy as np
import pytest

from sepsimart import Warehouse
from sepsimart.python_assets.scorers.index.model import fit_index
from sepsimart.python_assets.study_file import load_study
from tests.support.studies import plain_stays, write_study

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("sampled")]


def large_study(folder):
    stays = plain_stays(1200).assign(person=lambda stays: stays.index // 2)
    stays.loc[::5, "lactate"] = np.nan
    keys = {"analyses": ["index", "robustness"], "robustness": {"max_stays": 300}, "validation": {"bootstrap": 50}}
    return write_study(folder, stays, stays={"patient": "person"}, **keys)


@pytest.fixture(scope="module")
def out(run_once):
    return run_once("sampled", large_study)


def test_the_sample_is_recorded_and_keeps_patients_and_the_event_rate(out):
    warehouse = Warehouse(out)
    sets = warehouse.sql("from sample_accounting").set_index("analysis_set")[["n_stays", "n_events", "n_patients"]]
    assert sets.loc["index_sample"].tolist() == [300, 100, 150]
    variants = warehouse.sql("from robustness_variants join scorers using (scorer)")
    assert variants["n_stays"].tolist() == sets.loc[variants["analysis_set"], "n_stays"].tolist()
    assert set(variants["analysis_set"]) == {"index_sample", "complete_case_sample"}
    assert set(variants["note"]) == {"on a seeded sample of about 300 stays"}


def test_variants_are_set_against_the_index_on_the_same_sample(out):
    warehouse = Warehouse(out)
    pairs = warehouse.sql("from comparisons where family = 'sensitivity'").set_index("scorer_b")["scorer_a"]
    assert pairs.pop("bei_sample") == "bei"
    assert set(pairs) == {"bei_sample"}
    stays = warehouse.sql(
        """
        pivot (
            select stay_id, outcome::double as outcome, marker, value
            from marker_values join stays using (stay_id) semi join robustness_stays using (stay_id)
        ) on marker using first(value)
        """
    )
    study = load_study(out.parent / "input" / "study.yml")
    fit = fit_index(
        stays[["gcs", "lactate", "sodium"]].to_numpy(), stays["outcome"].to_numpy(), study.panel, study.index
    )
    weights = warehouse.sql("select weight from robustness_weights where variant = 'sample' order by marker")
    assert weights["weight"].tolist() == pytest.approx(fit.column("weight"))
