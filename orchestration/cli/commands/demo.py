"""Make a synthetic cohort and its study file, and run it."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sepsimart.orchestration.cli.commands import DEFAULT_OUT, add_out
from sepsimart.orchestration.cli.commands.run import run_and_summarise


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "demo",
        nargs="?",
        choices=("index", "admission", "records", "course"),
        default="index",
        help="which paper to follow, raw records, or hourly readings",
    )
    add_out(parser, default=None)


def run(arguments: Namespace) -> None:
    from sepsimart.orchestration.cli.terminal.summary import print_summary
    from sepsimart.orchestration.definitions.refresh import refuse_other_study
    from sepsimart.orchestration.releases.kept import published_release
    from sepsimart.python_assets.inputs.synthetic.demos import demo_template, write_demo
    from sepsimart.python_assets.study_file import load_study
    from sepsimart.python_assets.warehouse.workspace import hold_folder

    demo, out = load_study(demo_template(arguments.demo)), arguments.out
    if out is None:
        published = published_release(DEFAULT_OUT)
        out = Path(f"{DEFAULT_OUT}-{arguments.demo}") if published and published.study != demo.name else DEFAULT_OUT
    refuse_other_study(demo, out, published_release(out))
    with hold_folder(out):
        study_file = write_demo(arguments.demo, out / "demo")
    if not run_and_summarise(study_file, out):
        print_summary(out)
    print(f"These patients are synthetic. To start your own study, copy {study_file}.")
