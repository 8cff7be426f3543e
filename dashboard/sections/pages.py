"""The sections that the app and the report share, in their order."""

from collections.abc import Callable, Iterator

from sepsimart.dashboard.sections import data, index, models, overview, survival, validation
from sepsimart.python_assets.display.blocks import Block, Choices
from sepsimart.python_assets.display.release import Release

Section = Callable[[Release, Choices], Iterator[Block]]

SECTIONS: dict[str, Section] = {
    "Overview": overview.blocks,
    "Index": index.blocks,
    "Validation": validation.blocks,
    "Survival": survival.blocks,
    "Models": models.blocks,
    "Data and drift": data.blocks,
}


def slug(title: str) -> str:
    return title.lower().replace("+", " ").replace(" ", "-")
