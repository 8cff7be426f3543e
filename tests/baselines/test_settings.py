from pathlib import Path

import pytest
from pydantic import ValidationError

from sepsimart.python_assets.study.baselines import Baselines
from sepsimart.python_assets.study_file import load_study


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"signatures": {"logistic": ["a"]}}, "names a built-in baseline"),
        ({"signatures": {"s": ["a"]}, "ablations": {"s": ["a"]}}, "both a signature and an ablation set"),
        ({"signatures": {"s": []}}, "at least one variable"),
        ({"ablations": {"s": ["a", "a"]}}, "named twice"),
        ({"pairs": [["a", "a"]]}, "two different markers"),
        ({"pairs": [["a", "b"], ["b", "a"]]}, "given twice"),
        ({"cut_points": {"a": []}}, "at least one cut point"),
    ],
)
def test_ambiguous_settings_are_refused(settings, message):
    with pytest.raises(ValidationError, match=message):
        Baselines(**settings)


def test_cut_points_may_be_one_number_or_in_any_order():
    assert Baselines(cut_points={"a": 2, "b": [14, 12, 14]}).cut_points == {"a": [2], "b": [12, 14]}


def test_the_index_papers_example_loads():
    study = load_study(Path(__file__).parents[2] / "examples" / "index-paper.yml")
    assert (study.index.binning, len(study.panel)) == ("quantile_edges", 17)
    assert all(map(study.runs, ["index", "survival", "robustness", "baselines", "kinetics"]))
