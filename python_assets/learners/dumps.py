"""Reads and rewrites the trees in XGBoost's and LightGBM's own dumps.

What scoring and TreeSHAP do not need is left out or set to 0: gains, inner nodes' values, and the columns' ranges.
"""

import json
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from sepsimart.python_assets.learners.trees import Branch, Leaf, Tree

XGBOOST_NO_PARENT = 2**31 - 1
LIGHTGBM_NUMERIC_SPLIT = 2


def xgboost_trees(dump: str) -> list[Tree]:
    return [_xgboost_tree(entry) for entry in _xgboost_entries(json.loads(dump))]


def lightgbm_trees(dump: str) -> list[Tree]:
    return [_lightgbm_tree(entry) for entry in _lightgbm_entries(dump)]


def rewrite_xgboost(dump: str, change: Callable[[Tree], Tree]) -> str:
    document = json.loads(dump)
    for entry in _xgboost_entries(document):
        arrays = _xgboost_arrays(change(_xgboost_tree(entry)))
        entry |= arrays
        entry["tree_param"] |= {"num_nodes": str(len(arrays["parents"])), "num_deleted": "0"}
    return json.dumps(document, separators=(",", ":"))


def rewrite_lightgbm(dump: str, change: Callable[[Tree], Tree]) -> str:
    # The trees' sizes in bytes are optional, and only speed up loading.
    header = re.sub(r"tree_sizes=.*\n", "", dump.partition("Tree=0\n")[0])
    header = re.sub(r"(?<=feature_infos=).*", lambda ranges: re.sub(r"\S+", "none", ranges[0]), header)
    lines = [header]
    for number, entry in enumerate(_lightgbm_entries(dump)):
        arrays = _lightgbm_arrays(change(_lightgbm_tree(entry))) | {"shrinkage": entry["shrinkage"]}
        lines += [f"Tree={number}", *(f"{key}={' '.join(map(str, items))}" for key, items in arrays.items()), "\n"]
    return "\n".join([*lines, "end of trees\n"])


def _xgboost_entries(document: dict[str, Any]) -> list[dict[str, Any]]:
    return list(document["learner"]["gradient_booster"]["model"]["trees"])


def _lightgbm_entries(dump: str) -> list[dict[str, list[str]]]:
    blocks = re.split(r"Tree=\d+\n", dump.partition("end of trees")[0])[1:]
    return [{key: text.split() for key, text in re.findall(r"(\w+)=(.*)", block)} for block in blocks]


def _xgboost_tree(entry: dict[str, Any], node: int = 0) -> Tree:
    number, left, right = (entry[key][node] for key in ("split_conditions", "left_children", "right_children"))
    if left < 0:
        return Leaf(number)
    # XGBoost cuts at a training value in single precision. One step down, that value goes right in double too.
    cut = float(np.nextafter(np.float32(number), np.float32(-np.inf)))
    return Branch(entry["split_indices"][node], cut, _xgboost_tree(entry, left), _xgboost_tree(entry, right))


def _xgboost_arrays(tree: Tree) -> dict[str, list[Any]]:
    """Nodes are numbered level by level, and a right child follows its left one."""
    nodes, parents, lefts = [tree], [XGBOOST_NO_PARENT], []
    for number, node in enumerate(nodes):
        lefts.append(len(nodes) if isinstance(node, Branch) else -1)
        if isinstance(node, Branch):
            nodes.extend([node.left, node.right])
            parents.extend([number, number])
    return {
        "parents": parents,
        "left_children": lefts,
        "right_children": [left + 1 if left > 0 else -1 for left in lefts],
        "split_indices": [node.column if isinstance(node, Branch) else 0 for node in nodes],
        "split_conditions": [node.cut if isinstance(node, Branch) else node.log_odds for node in nodes],
        "sum_hessian": [float(node.n_stays) for node in nodes],
        **{key: [0.0] * len(nodes) for key in ("base_weights", "loss_changes")},
        **{key: [0] * len(nodes) for key in ("default_left", "split_type")},
    }


def _lightgbm_tree(entry: dict[str, list[str]], node: int = 0) -> Tree:
    """Branches are numbered from 0 upwards, and leaves from -1 downwards."""
    if node < 0 or not entry["split_feature"]:
        return Leaf(float(entry["leaf_value"][~node]))
    left, right = (_lightgbm_tree(entry, int(entry[side][node])) for side in ("left_child", "right_child"))
    return Branch(int(entry["split_feature"][node]), float(entry["threshold"][node]), left, right)


def _lightgbm_arrays(tree: Tree) -> dict[str, list[Any]]:
    branches: list[Branch] = []
    leaves: list[Leaf] = []

    def place(node: Tree) -> int:
        if isinstance(node, Leaf):
            leaves.append(node)
            return -len(leaves)
        branches.append(node)
        return len(branches) - 1

    place(tree)
    # The list of branches grows while it is walked.
    children = [(place(branch.left), place(branch.right)) for branch in branches]
    return {
        "num_leaves": [len(leaves)],
        "num_cat": [0],
        "split_feature": [branch.column for branch in branches],
        "threshold": [branch.cut for branch in branches],
        "decision_type": [LIGHTGBM_NUMERIC_SPLIT] * len(branches),
        "left_child": [left for left, _ in children],
        "right_child": [right for _, right in children],
        "leaf_value": [leaf.log_odds for leaf in leaves],
        "leaf_count": [leaf.n_stays for leaf in leaves],
        "internal_count": [branch.n_stays for branch in branches],
    }
