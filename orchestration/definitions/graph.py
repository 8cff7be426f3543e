"""Cuts the dbt project into the stages that run between the Python steps."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

from sepsimart.orchestration.definitions.step import Step


def dbt_stages(manifest: dict[str, Any], steps: Sequence[Step]) -> list[list[str]]:
    """The names of the models and seeds, by how many times the flow has passed from dbt to Python before them."""
    parents = {
        node["name"]: [parent.rpartition(".")[2] for parent in node["depends_on"].get("nodes", ())]
        for node in manifest["nodes"].values()
        if node["resource_type"] in ("model", "seed")
    }
    reads = {table: step.reads for step in steps for table in step.writes}

    @cache
    def stage(table: str) -> int:
        if table in parents:
            return max(map(stage, parents[table]), default=0)
        return max((stage(read) + (read in parents) for read in reads.get(table, ())), default=0)

    stages = defaultdict(list)
    for name in sorted(parents):
        stages[stage(name)].append(name)
    return [stages[number] for number in sorted(stages)]
