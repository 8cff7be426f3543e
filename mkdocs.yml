site_name: sepsimart
site_description: Validated sepsis scores and statistics from a hospital's cohort files
use_directory_urls: false # so that the site also works from a folder, without a server

theme:
  font: false # it would be fetched from Google
  features: [content.code.copy, navigation.footer]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options: {heading_level: 3, show_root_heading: true, show_source: false, show_bases: false, members_order: source}

nav:
  - Home: index.md
  - Tutorial: tutorial.md
  - How to:
      - how-to/own-hospital.md
      - how-to/own-check.md
      - how-to/nightly-risk.md
      - how-to/bi.md
      - how-to/own-model.md
      - how-to/own-scorer.md
      - how-to/dbt-package.md
      - how-to/add-a-scorer.md
      - how-to/add-an-analysis.md
  - Your data:
      - init.md
      - study-file.md
      - input-files.md
      - cohort.md
      - records.md
      - sepsis3.md
      - markers.md
      - outcomes.md
      - examples.md
  - Running:
      - running.md
      - gates.md
      - notifications.md
      - frozen-models.md
      - spark.md
  - Results:
      - dashboard.md
      - manuscript.md
      - course.md
      - by-hour.md
      - sharing.md
      - sql.md
      - tables.md
  - Methods:
      - energy-index.md
      - shaped-index.md
      - models.md
      - imputation.md
      - evaluation.md
      - strata.md
      - survival.md
      - robustness.md
      - baselines.md
      - kinetics.md
      - scenarios.md
      - performance.md
  - python-api.md
  - glossary.md
  - architecture.md
