"""The home page and Data Docs. Great Expectations renders each suite and its results, inside a page of ours.

Its own page loads styles and scripts from other sites, and is unreadable without them.
"""

from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any

from sepsimart.expectations.checkpoint import Json, great_expectations_ready
from sepsimart.python_assets.warehouse.attempts import Attempt

HOME = "index.html"
DATA_DOCS = "data_docs"


def write_pages(folder: Path, attempt: Attempt, later: Attempt | None, validations: Mapping[str, Json]) -> None:
    """Write the home page and Data Docs. `later` is a run since the attempt that left no results."""
    with great_expectations_ready():
        from great_expectations import ExpectationSuite
        from great_expectations.core import ExpectationSuiteValidationResult, ExpectationValidationResult
        from great_expectations.expectations.expectation_configuration import ExpectationConfiguration
        from great_expectations.render.renderer.page_renderer import (
            ExpectationSuitePageRenderer,
            ValidationResultsPageRenderer,
        )
        from great_expectations.render.view.view import DefaultJinjaPageView

        view: Any = DefaultJinjaPageView(custom_views_directory=Path(__file__).parent / "templates")
        suite_renderer: Any = ExpectationSuitePageRenderer()
        suites = [_summary(name, validation["rows"]) for name, validation in validations.items()]

        def write(path: str, template: str, **context: Any) -> None:
            file, root = folder / path, "../" * path.count("/")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(view.env.get_template(template).render(attempt=attempt, root=root, **context), "utf-8")

        write(HOME, "home.html", later=later, suites=suites)
        write(f"{DATA_DOCS}/index.html", "suites.html", suites=suites)
        for suite in suites:
            name = suite["name"]
            meta = {"batch_spec": {"data_asset_name": f"the run's tables at the {suite['gate']} gate"}}
            results = [
                ExpectationValidationResult(
                    each["success"], ExpectationConfiguration(**_escaped(each["expectation_config"])), each["result"]
                )
                for each in validations[name]["results"]
            ]
            n_met = sum(bool(result.success) for result in results)
            statistics = {
                "evaluated_expectations": len(results),
                "successful_expectations": n_met,
                "unsuccessful_expectations": len(results) - n_met,
            }
            validation = ExpectationSuiteValidationResult(n_met == len(results), results, name, None, statistics, meta)
            configurations = [result.expectation_config for result in results if result.expectation_config]
            for path, document in (
                (suite["results_page"], ValidationResultsPageRenderer().render(validation)),
                (suite["suite_page"], suite_renderer.render(ExpectationSuite(name, configurations))),
            ):
                types = sorted({configuration.type for configuration in configurations})
                write(path, "suite.html", suite=suite, types=types, **document.to_json_dict())


def _summary(name: str, rows: list[Json]) -> Json:
    rows = sorted(rows, key=lambda row: row["passed"])
    failed = [row for row in rows if not row["passed"]]
    path = name.replace(".", "/")
    return {
        "name": name,
        "gate": rows[0]["gate"],
        "descriptions": list(dict.fromkeys(row["description"] for row in rows)),
        "rows": rows,
        "failed": failed,
        "status": "passed" if not failed else "failed" if any(row["blocking"] for row in failed) else "warned",
        # Data Docs' own layout, on which the renderer's links rely: validations/SUITE/RUN/TIME/BATCH.html.
        "results_page": f"{DATA_DOCS}/validations/{path}/run/last/frame.html",
        "suite_page": f"{DATA_DOCS}/expectations/{path}.html",
    }


def _escaped(config: Json) -> Json:
    """Great Expectations puts a description and a column's name into the page as they are."""
    column = {"column": escape(config["kwargs"]["column"])} if "column" in config["kwargs"] else {}
    return config | {"description": escape(config["description"]), "kwargs": config["kwargs"] | column}
