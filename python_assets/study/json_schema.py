"""The study file's JSON Schema, for editors."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from sepsimart.python_assets.study.catalogue import catalogue
from sepsimart.python_assets.study.schema import Study

_TABLES_OF_RECORDS = ("RecordStays", "Infusions", "Ventilation", "Antibiotics", "Cultures")


class _AsEditorsRead(GenerateJsonSchema):
    """The loader keeps every scalar as text and takes one item for a list. An editor's YAML parser does neither."""

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        return {**super().str_schema(schema), "type": ["string", "number", "boolean"]}

    def function_before_schema(self, schema: core_schema.BeforeValidatorFunctionSchema) -> JsonSchemaValue:
        inner = super().function_before_schema(schema)
        return {"anyOf": [inner, inner["items"]]} if "items" in inner else inner


def json_schema(study: type[Study]) -> dict[str, Any]:
    schema = study.model_json_schema(schema_generator=_AsEditorsRead)
    markers = schema["properties"]["markers"]
    mapping = markers["additionalProperties"]
    markers["properties"] = {name: {**mapping, "description": marker.label} for name, marker in catalogue().items()}
    # With `records` there are no `stays`, and variables can be listed by name.
    schema["required"] = ["name"]
    schema["anyOf"] = [{"required": ["records"]}, {"required": ["stays", "markers"]}]
    for key in ("markers", "covariates"):
        schema["properties"][key] |= {"type": ["object", "array"], "items": {"type": "string"}}
    for part, optional in (("Criterion", "name"), *((table, "path") for table in _TABLES_OF_RECORDS)):
        schema["$defs"][part]["required"].remove(optional)
    return {"$schema": _AsEditorsRead.schema_dialect, **schema}
