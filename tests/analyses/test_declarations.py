"""What follows from the analyses' declarations, and what they may not do."""

import subprocess
import sys

import pytest

from sepsimart.python_assets.analyses.analysis import all_analyses
from sepsimart.python_assets.analyses.kinetics import sharing
from sepsimart.python_assets.errors import InputError, SepsimartError
from sepsimart.python_assets.sharing.shareable import sharing_rules
from sepsimart.python_assets.study_file import load_study
from sepsimart.python_assets.suppression.columns import Columns
from sepsimart.python_assets.warehouse.tables import declared_tables
from tests.support.studies import write_study


def test_loading_a_study_imports_no_large_library(tmp_path):
    script = "import sys, sepsimart.python_assets.study_file as s; s.load_study(sys.argv[1]); print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", script, write_study(tmp_path, "id")], text=True).split()
    assert "sepsimart.python_assets.analyses.survival" in imported
    assert not {"altair", "dagster", "dbt", "duckdb", "numpy", "pandas", "scipy", "sklearn"} & set(imported)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"analyses": ["index", "drift"]}, "'index', 'survival', 'robustness', 'baselines', 'kinetics', 'models' or"),
        ({"analyses": ["models", "robustness"]}, "`robustness` builds on `index`"),
        ({"analyses": ["index", "kinetics"]}, "`kinetics` needs `kinetics.columns`"),
        ({"robustness": {"max_stay": 500}}, "robustness: unknown key 'max_stay'. Did you mean 'max_stays'"),
        ({"baselines": {"pairs": [["gcs", "lactat"]]}}, "baselines: 'lactat' is no marker of this study"),
    ],
)
def test_a_study_is_held_to_each_declaration(tmp_path, keys, said):
    with pytest.raises(InputError, match=said):
        load_study(write_study(tmp_path, "id", **keys))


def test_a_table_names_the_analysis_that_fills_it():
    filled_by = {name: table.analysis for name, table in declared_tables().items()}
    assert [filled_by[name] for name in ("cox_terms", "index_scores", "stays")] == ["survival", "index", None]
    assert set(filled_by.values()) <= {None, *(analysis.name for analysis in all_analyses())}


@pytest.mark.parametrize(
    ("table", "said"),
    [("later_values", "lists stays or patients"), ("release", "is no published"), ("kinetcs", "is no published")],
)
def test_an_analysis_shares_only_its_own_aggregates(monkeypatch, table, said):
    monkeypatch.setitem(sharing.RULES, table, Columns("marker"))
    with pytest.raises(SepsimartError, match=f"kinetics/sharing.py: {table} {said}"):
        sharing_rules()
