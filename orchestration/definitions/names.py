"""Names in Dagster. Each carries the study's name, so that several studies can share one deployment."""

import dagster as dg

from sepsimart.python_assets.analyses.analysis import Step
from sepsimart.python_assets.study.schema import Study


def asset_key(study: Study, table: str) -> dg.AssetKey:
    return dg.AssetKey([study.slug, table])


def job_name(study: Study) -> str:
    return f"refresh_{study.slug}"


def build_key(study: Study) -> str:
    return f"build_{study.slug}"


def io_manager_key(study: Study) -> str:
    return f"tables_{study.slug}"


def op_name(study: Study, step: Step) -> str:
    return f"{study.slug}__{step.function.__name__}"
