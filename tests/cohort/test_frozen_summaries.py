"""A frozen model keeps what each of its markers means: its summary, its unit and whose definition it has."""

import numpy as np
import pandas as pd
import pytest

from sepsimart import Warehouse
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.study_file import load_study
from tests.support.commands import sepsimart
from tests.support.studies import plain_stays, write_study


@pytest.mark.slow
def test_a_model_scores_the_same_in_other_units(tmp_path):
    rng, stays = np.random.default_rng(3), plain_stays(150)
    stays = stays.assign(mg=rng.normal(2, 0.3, 150).round(1), ca=rng.normal(2.2, 0.2, 150).round(2))
    later = (stays["lactate"] * np.exp(rng.normal(stays["died"] * 0.6 - 0.4, 0.3))).round(1)
    readings = pd.concat([stays.assign(hours=1), stays.assign(hours=20, lactate=later)])[["id", "hours", "lactate"]]
    markers = {
        "lactate": {"codes": ["lactate"], "unit": "mmol/L"},
        "lactate_change": {"of": "lactate", "take": "change"},
        "magnesium": {"column": "mg", "unit": "mg/dL", "direction": "high_is_bad"},
        "calcium": {"column": "ca", "unit": "mmol/L"},
    }
    keys = {"measurements": {"hours": "hours"}, "validation": {"bootstrap": 20}}
    study = write_study(tmp_path / "a", stays, readings, markers=markers, **keys)
    assert sepsimart("run", study, "--out", tmp_path / "fitted").status == 0
    assert sepsimart("freeze", tmp_path / "model.json", "--out", tmp_path / "fitted").status == 0
    weights = Warehouse(tmp_path / "fitted").sql("from marker_weights").set_index("marker")
    assert weights.loc["lactate_change", "direction_agrees"]
    assert not weights.loc["lactate_change", "is_logged"]

    def elsewhere(**changed):
        unsaid = {"lactate_change": {"of": "lactate"}, "magnesium": {"column": "mg"}}
        mapped = markers | unsaid | {"calcium": {"column": "ca", "unit": "mEq/L"}} | changed
        table = stays.assign(ca=2 * stays["ca"])
        return write_study(tmp_path / "b", table, readings, markers=mapped, model="../model.json", **keys)

    assert sepsimart("run", elsewhere(), "--out", tmp_path / "scored").status == 0
    fitted, scored = (Warehouse(tmp_path / out).sql("from index_scores order by 1") for out in ("fitted", "scored"))
    np.testing.assert_allclose(scored["bei"], fitted["bei"], atol=0.02)  # the file's bounds are rounded
    with pytest.raises(InputError, match="not fitted on the last; use change"):
        load_study(elsewhere(lactate_change={"of": "lactate", "take": "last"}))
    with pytest.raises(InputError, match="another marker under this name"):
        load_study(elsewhere(magnesium={"of": "magnesium", "column": "mg", "unit": "mg/dL"}))
