"""Make a synthetic cohort and its study file, and run it."""

from argparse import ArgumentParser, Namespace

from sepsimart.orchestration.commands import add_out
from sepsimart.orchestration.commands.run import run_and_summarise


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "demo", nargs="?", choices=("index", "admission"), default="index", help="which paper's cohort to imitate"
    )
    add_out(parser)


def run(arguments: Namespace) -> None:
    from sepsimart.orchestration.workspace import hold_folder
    from sepsimart.python_assets.synthetic.demos import write_demo

    with hold_folder(arguments.out):
        study_file = write_demo(arguments.demo, arguments.out / "demo")
    run_and_summarise(study_file, arguments.out)
    print(f"These patients are synthetic. To start your own study, copy {study_file}.")
