"""The tools that sections of the dashboard and report are written with: a release, blocks, charts and wording."""
