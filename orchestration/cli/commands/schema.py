"""Print the study file's JSON Schema, for editors."""

import json
from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    """It takes none."""


def run(arguments: Namespace) -> None:
    from sepsimart.python_assets.study.json_schema import json_schema
    from sepsimart.python_assets.study_file import StudyFile

    print(json.dumps(json_schema(StudyFile), indent=2))
