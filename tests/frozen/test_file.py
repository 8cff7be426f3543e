"""The model file: what it holds, and what is refused."""

import json
import stat

import pytest

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.scorers.admission import LearnerData
from sepsimart.python_assets.scorers.frozen.file import checksum, read_model, write_model
from sepsimart.python_assets.scorers.frozen.model import Description, TrainingBin, TrainingDistribution
from sepsimart.python_assets.scorers.index.scorers import EnergyTier, MarkerWeight
from sepsimart.python_assets.scorers.shaped.scorer import Knot, ShapedMarker, Summary
from sepsimart.python_assets.warehouse.tables import declared_tables, published_tables
from tests.frozen.hospital import FORMAT_1

TEXT = (FORMAT_1 / "model.json").read_text()
MODEL = read_model(FORMAT_1 / "model.json")


def resealed(change, version=1):
    document = json.loads(TEXT)
    if version == 2:
        document |= {"format_version": 2, "model": MODEL.model_dump(mode="json")}
    change(document["model"])
    return json.dumps(document | {"checksum": checksum(document["model"])})


def test_the_format_holds_every_parameter_table_whole():
    rows = {"marker_weights": MarkerWeight, "energy_tiers": EnergyTier, "shaped_model": Summary, "shaped_curves": Knot}
    rows |= {
        "shaped_markers": ShapedMarker,
        "training_distributions": TrainingDistribution,
        "training_bins": TrainingBin,
    }
    columns = {name: set(row.model_fields) for name, row in rows.items()} | {
        "scorers": {"scorer", "probability_source", *Description.model_fields},
        "model_parameters": {"scorer", "label", "kind", "twin_of", "threshold", *LearnerData.model_fields}
        - {"imputer"},
        "model_imputers": {"imputation", "parameters"},
        "scorer_states": {"scorer", "recipe", "state", "note"},
    }
    # The course score's tables are made from its state, which the format holds.
    of_course = {"course_fits", "course_curves", "course_pairs"}
    assert {table.name for table in published_tables() if table.meta.get("parameters")} - of_course <= columns.keys()
    assert columns == {name: set(declared_tables()[name].column_names) for name in columns}


def test_format_1_opens_with_every_row():
    stored, entries = json.loads(TEXT)["model"]["tables"], {entry.scorer: entry for entry in MODEL.scorers}
    shaped = {name: stored.pop(name) for name in ("shaped_curves", "shaped_markers")}
    assert entries["bei_shaped"].state == stored.pop("shaped_model")[0] | shaped
    assert entries["bei"].state == {name: stored.pop(name) for name in ("marker_weights", "energy_tiers")}
    assert [{"scorer": name, **dict(entry.description)} for name, entry in entries.items()] == stored.pop("scorers")
    imputers = {row["imputation"]: json.loads(row["parameters"]) for row in stored.pop("model_imputers")}
    for row in stored.pop("model_parameters"):
        entry = entries[row.pop("scorer")]
        row |= {key: json.loads(row[key]) for key in ("predictors", "parameters")}
        assert (row | {"imputer": imputers[row["imputation"]]}).items() <= (
            dict(entry.description) | entry.state
        ).items()
    stored["training_bins"] = [row | {"level": None} for row in stored["training_bins"]]
    assert stored == MODEL.model_dump(include={"training_distributions", "training_bins"})


def test_format_2_is_a_list_of_scorers_states(tmp_path):
    write_model(MODEL, tmp_path / "model.json")
    document = json.loads((tmp_path / "model.json").read_text())
    recipes = {entry["scorer"]: entry["recipe"] for entry in document["model"]["scorers"]}
    assert (document["format_version"], len(recipes)) == (3, 17)
    assert [recipes[name] for name in ("bei", "bei_shaped", "ebm", "qsofa")] == [
        *("entropy_index", "shaped_index", "learner", "fixed")
    ]


def test_a_written_model_is_private_and_reads_back_the_same(tmp_path):
    write_model(MODEL, tmp_path / "new" / "model.json")
    [file] = (tmp_path / "new").iterdir()
    assert read_model(file) == MODEL
    assert not file.stat().st_mode & stat.S_IRWXO


def test_other_line_ends_and_a_byte_order_mark_do_no_harm(tmp_path):
    (tmp_path / "model.json").write_text(TEXT, encoding="utf-8-sig", newline="\r\n")
    assert read_model(tmp_path / "model.json") == MODEL


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no sepsimart model file"),
        ("id,lactate\n1,2.0\n", "no sepsimart model file"),
        (TEXT[: len(TEXT) // 2], "cut short"),
        (TEXT.replace('"weight": 0.', '"weight": 1.', 1), "checksum does not match"),
        (TEXT.replace('"checksum"', '"sum"'), "a part of it is missing"),
        ('{"format": "sepsimart-model", "format_version": 4}', "newer sepsimart"),
        (resealed(lambda model: model["scorers"][0].update(recipe="new"), 2), "newer than this sepsimart"),
        (resealed(lambda model: model["scorers"].append(model["scorers"][-1]), 2), "listed twice"),
        (resealed(lambda model: model["scorers"].pop(1), 2), "indices is missing"),
        (resealed(lambda model: model["scorers"][-1]["state"].update(code="x"), 2), "xgboost.code"),
        (resealed(lambda model: model["scorers"][-2]["state"].update(code="x"), 2), "qsofa.code"),
        (resealed(lambda model: model["scorers"][0].update(recipe="os:system"), 2), "newer than this sepsimart"),
        (resealed(lambda model: model.update(extra=1)), "model.extra"),
        (resealed(lambda model: model["tables"]["marker_weights"][0].update(weight="0.1")), "marker_weights.0.weight"),
        (resealed(lambda model: model["tables"]["marker_weights"].pop()), "weights are not the panel's"),
        (resealed(lambda model: model["tables"]["model_imputers"].clear()), "a part of it is missing"),
        (resealed(lambda model: model["markers"]["sodium"].update(normal=None)), "goes with `two_sided`"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, text, cause):
    (tmp_path / "model.json").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_model(tmp_path / "model.json")


def test_a_file_that_is_not_there(tmp_path):
    with pytest.raises(InputError, match="cannot be opened"):
        read_model(tmp_path / "model.json")


def test_only_a_model_file_is_replaced(tmp_path):
    cohort, damaged = tmp_path / "stays.csv", tmp_path / "model.json"
    cohort.write_text("id\n1\n")
    damaged.write_text(TEXT[:100])
    for other in (cohort, tmp_path):
        with pytest.raises(InputError, match="is no model file"):
            write_model(MODEL, other)
    write_model(MODEL, damaged)
    assert (cohort.read_text(), read_model(damaged)) == ("id\n1\n", MODEL)


def test_a_failed_write_leaves_the_old_model(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "model.json").write_text(TEXT)
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(InputError, match="No space left"):
        write_model(MODEL.model_copy(update={"comparators": {}}), tmp_path / "model.json")
    assert [file.read_text() for file in tmp_path.iterdir()] == [TEXT]
