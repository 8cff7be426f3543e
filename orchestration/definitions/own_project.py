"""Makes a dbt project of the study's own folder, with ours as its package, and checks what dbt found in it."""

import re
from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

import yaml
from dbt.contracts.graph.manifest import Manifest
from dbt.contracts.graph.nodes import ModelNode

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.study.own_dbt import ALIASES, PARTS, SETTINGS, installed_packages, table_files
from sepsimart.python_assets.warehouse.tables import PACKAGE, declared_tables, published_tables

OURS = "sepsimart"
_PATHS = {"model-paths": ["models"], "test-paths": ["tests"], "macro-paths": ["macros"], "seed-paths": ["seeds"]}
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,59}")
# Tables that exports and the dashboard add to the published ones.
_RESERVED = ("data_dictionary", "sepsimart_export", "refresh_attempts", "exports")
_WRITTEN_LAST = ("release", "quality_checks", "result_checks")
_BEFORE_THE_COHORT = (*(f"model.{OURS}.{name}" for name in ("core_", "sofa_", "sepsis3", "suspected_")), "seed.")


def lay_out(folder: Path, root: Path) -> None:
    """Fill `root` with links to the user's folder and to our package, so that dbt writes into neither."""
    ours = root / "dbt_packages" / OURS
    (ours / ALIASES).mkdir(parents=True)
    for linked in (*(folder / part for part in PARTS), *installed_packages(folder)):
        if linked.is_dir():
            (root / linked.relative_to(folder)).symlink_to(linked)
    for part in ("dbt_project", "models", "python_assets"):
        (ours / part).symlink_to(PACKAGE / part)
    our_settings = yaml.safe_load((PACKAGE / SETTINGS).read_bytes())
    (ours / SETTINGS).write_text(yaml.safe_dump(our_settings | {"model-paths": ["models", ALIASES]}))
    # To dbt, a table that Python writes is a source. These models, which build nothing, let `ref()` reach it too.
    for table in published_tables():
        if table.source:
            (ours / ALIASES / f"{table.name}.sql").write_text(
                "{{ config(materialized='ephemeral') }}\n"
                f"select * from {{{{ source('{table.source}', '{table.name}') }}}}"
            )
    settings = _settings(folder / SETTINGS)
    replacements = [file for file in table_files(folder) if _replaces_our_seed(file)]
    for file in replacements:
        _replace_seed(settings["seeds"], file)
    (root / SETTINGS).write_text(yaml.safe_dump(settings))
    _refuse_names(folder, free={file.stem for file in replacements})


def _replaces_our_seed(file: Path) -> bool:
    ours = declared_tables().get(file.stem)
    return file.suffix == ".csv" and bool(ours and ours.meta.get("replaceable"))


def _replace_seed(seeds: dict[str, Any], file: Path) -> None:
    """Turn our seed of this name off, so that `ref()` finds the user's."""
    columns = declared_tables()[file.stem].column_names
    header = file.read_text("utf-8-sig", errors="replace").partition("\n")[0]
    if set(columns) - {name.strip('"\r') for name in header.split(",")}:
        raise InputError(f"{file}: to replace our seed of this name, it needs the columns {', '.join(columns)}.")
    root = PACKAGE / "dbt_project" / "seeds"
    settings = seeds.setdefault(OURS, {})
    for part in next(root.glob(f"**/{file.name}")).relative_to(root).with_suffix("").parts:
        settings = settings.setdefault(part, {})
    settings["+enabled"] = False


def _settings(file: Path) -> dict[str, Any]:
    """The variables and configurations of the user's dbt_project.yml, if they have one, for their own nodes alone."""
    try:
        theirs = (yaml.safe_load(file.read_bytes()) if file.is_file() else None) or {}
        name = theirs.get("name", "study")
        settings = {"name": name, "profile": OURS, "vars": theirs.get("vars") or {}, **_PATHS}
        for kind in ("models", "seeds", "data_tests"):
            section = theirs.get(kind) or {}
            general = {key: value for key, value in section.items() if key.startswith("+")}
            settings[kind] = {name: general | (section.get(name) or {})}
    except (yaml.YAMLError, AttributeError, TypeError) as error:
        place = f", line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise InputError(f"{file}{place}: this is no valid file of a dbt project.") from None
    if moved := [key for key, path in _PATHS.items() if theirs.get(key, path) != path]:
        raise InputError(f"{file}: sepsimart reads only the folders {', '.join(PARTS)}. Remove `{moved[0]}`.")
    if name == OURS:
        raise InputError(f"{file}: give the project another name than {OURS}, which is its package.")
    return settings


def _refuse_names(folder: Path, free: set[str]) -> None:
    """Refuse a model or seed whose name is taken, or would not do for a table, a file and a Dagster asset."""
    taken = {*declared_tables(), *_RESERVED} - free
    for file in table_files(folder):
        if not _NAME.fullmatch(file.stem):
            raise InputError(f"{file}: name it with up to 60 letters, digits and underscores, and no digit first.")
        if file.stem.lower() in taken:
            raise InputError(f"{file}: there is a table named {file.stem} already. Give this file another name.")
        taken.add(file.stem.lower())


def flatten(manifest: Manifest) -> None:
    """Put every node in our schema, and make the user's models tables, since that is how they are published."""
    schema = next(source.schema for source in manifest.sources.values() if source.package_name == OURS)
    for node in manifest.nodes.values():
        node.schema = schema
        if isinstance(node, ModelNode) and node.package_name != OURS and not node.is_ephemeral:
            node.config.materialized = "table"


def problems(manifest: dict[str, Any], cohort_models: Sequence[str]) -> Iterator[tuple[dict[str, Any], str]]:
    """What dbt accepts but a run cannot build: each node, and what to tell the user."""
    theirs = {key: node for key, node in manifest["nodes"].items() if node["package_name"] != OURS}
    parents = {key: node["depends_on"].get("nodes", []) for key, node in theirs.items()}
    try:
        order = [key for key in TopologicalSorter(parents).static_order() if key in theirs]
    except CycleError as error:
        circle = [theirs[key] for key in error.args[1]]
        yield circle[0], f"these models read each other in a circle: {', '.join(node['name'] for node in circle)}."
        return
    before_the_cohort = {key for key, node in theirs.items() if node["name"] in cohort_models}
    for key in reversed(order):
        node = theirs[key]
        if key in before_the_cohort:
            before_the_cohort.update(parents[key])
        if node["resource_type"] in ("model", "seed") and node["alias"] != node["name"]:
            yield node, "it is published under its file's name. Remove its alias or version."
        for parent in parents[key]:
            package, name = parent.split(".")[1], parent.rpartition(".")[2]
            if parent.startswith("source.") and package != OURS:
                yield node, "a run has no source but the study's files. Read a seed or one of our tables with ref()."
            elif name in _WRITTEN_LAST:
                yield node, f"{name} is written after your models and tests have run, so they cannot read it."
            elif key in before_the_cohort and package == OURS and not parent.startswith(_BEFORE_THE_COHORT):
                yield node, f"it helps to choose the cohort, so it cannot read {name}. Read the core_ tables instead."
