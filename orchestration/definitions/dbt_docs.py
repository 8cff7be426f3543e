"""dbt's documentation site, with the lineage, as one HTML file. It is made from the manifest, and reads no table."""

import json
from importlib.resources import files
from pathlib import Path
from typing import Any

from sepsimart.python_assets.study.own_dbt import ALIASES

MANIFEST = "manifest.json"
# The page has a tracker, and a model's description can link to an image. This keeps both off the network.
_OFFLINE = "default-src 'unsafe-inline' 'unsafe-eval' data: blob:"


def keep_manifest(manifest: dict[str, Any], folder: Path) -> None:
    """Save what the site needs of a run's project: not dbt's own macros, nor paths on this machine."""
    unused = {key for key, children in manifest["child_map"].items() if not children and _is_alias(manifest, key)}
    nodes = {key: node | {"root_path": None} for key, node in manifest["nodes"].items() if key not in unused}
    packages = {node["package_name"] for node in nodes.values()}
    kept = {
        "nodes": nodes,
        "macros": {key: macro for key, macro in manifest["macros"].items() if macro["package_name"] in packages},
        "parent_map": {key: parents for key, parents in manifest["parent_map"].items() if key not in unused},
        "child_map": {
            key: sorted({*children} - unused) for key, children in manifest["child_map"].items() if key not in unused
        },
        "disabled": {},
    }
    folder.mkdir(exist_ok=True)
    (folder / MANIFEST).write_text(json.dumps(manifest | kept, default=str))


def _is_alias(manifest: dict[str, Any], key: str) -> bool:
    return key in manifest["nodes"] and Path(manifest["nodes"][key]["original_file_path"]).parts[0] == ALIASES


def write_dbt_docs(folder: Path, file: Path) -> None:
    """Write the site for the manifest that `keep_manifest` left in the folder."""
    manifest = json.loads((folder / MANIFEST).read_bytes())
    catalog = {kind: {key: _declared(node) for key, node in manifest[kind].items()} for kind in ("nodes", "sources")}
    page = (files("dbt.task.docs") / "index.html").read_text("utf-8")
    page = page.replace("<head>", f'<head><meta http-equiv="Content-Security-Policy" content="{_OFFLINE}">', 1)
    # As `dbt docs generate --static` does, but so that no text of the user's can end the page's script.
    for name, content in (("CATALOG", catalog), ("MANIFEST", manifest)):
        page = page.replace(f'"{name}.JSON INLINE DATA"', json.dumps(content).replace("<", "\\u003c"))
    file.write_text(page, "utf-8")


def _declared(node: dict[str, Any]) -> dict[str, Any]:
    """The node's entry in dbt's catalogue, from its YAML in place of the database."""
    columns = {
        name: {"name": name, "type": column["data_type"], "index": index}
        for index, (name, column) in enumerate(node["columns"].items())
    }
    return {"metadata": {"name": node["name"], "schema": node["schema"]}, "columns": columns, "stats": {}}
