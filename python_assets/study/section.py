"""The base of every part of the study file."""

import unicodedata
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, StringConstraints, model_validator

from sepsimart.python_assets.errors import did_you_mean


def as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _ascending(bounds: tuple[float, float]) -> tuple[float, float]:
    if bounds[0] >= bounds[1]:
        raise ValueError("the first number must be below the second")
    return bounds


def _one_line(text: str) -> str:
    if any(unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") for character in text):
        raise ValueError("write it on one line, without control characters")
    return text


Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Label = Annotated[Name, AfterValidator(_one_line)]
Names = Annotated[list[Name], BeforeValidator(as_list)]
Codes = Annotated[list[str], BeforeValidator(as_list)]
Interval = Annotated[tuple[float, float], AfterValidator(_ascending)]


class Section(BaseModel):
    """Refuses unknown keys. A field's docstring is its help text in the JSON Schema."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, use_attribute_docstrings=True
    )

    @model_validator(mode="before")
    @classmethod
    def _suggest_known_keys(cls, data: Any) -> Any:
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        if isinstance(data, dict) and (unknown := [str(key) for key in data if key not in keys]):
            known = f" The keys here are {', '.join(keys)}."
            raise ValueError(" ".join(f"unknown key {key!r}.{did_you_mean(key, keys) or known}" for key in unknown))
        return data

    def without(self, *keys: str) -> Self:
        """A copy in which reading one of these keys, such as `validation.bootstrap`, is an error."""
        copy = self.model_copy()
        for key in keys:
            name, _, inner = key.partition(".")
            if inner:
                vars(copy)[name] = vars(copy)[name].without(inner)
                copy.model_fields_set.add(name)  # the hidden key may have been the only one written
            else:
                vars(copy).pop(name, None)
                copy.model_fields_set.discard(name)
        return copy
