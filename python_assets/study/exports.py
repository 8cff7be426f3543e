"""The part of the study file that says where each release is exported to."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from sepsimart.python_assets.study.section import Name, Section
from sepsimart.python_assets.study.sources import SERVER_PREFIXES, without_password

MAX_SCHEMA_BYTES = 63


class Export(Section):
    """One destination, which every run brings up to date."""

    to: Annotated[str, Field(min_length=1), AfterValidator(without_password)]
    """A folder or an .xlsx file, relative to the study file, or a postgresql:// address."""
    format: Literal["parquet", "csv", "xlsx"] | None = None
    """By default xlsx for a name that ends so, and else parquet."""
    server_schema: Name | None = Field(None, alias="schema")
    """The schema in PostgreSQL; by default sepsimart."""
    shareable: bool = False
    """Aggregates only, with counts rounded and small ones hidden."""

    @property
    def is_on_server(self) -> bool:
        return self.to.startswith(SERVER_PREFIXES)

    @property
    def file_format(self) -> str:
        return self.format or ("xlsx" if self.to.lower().endswith(".xlsx") else "parquet")

    @property
    def schema_name(self) -> str:
        return self.server_schema or "sepsimart"

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        name = self.to.lower()
        if self.is_on_server:
            if self.format:
                raise ValueError("`format` is for files; leave it out for PostgreSQL")
            if len(self.schema_name.encode()) > MAX_SCHEMA_BYTES:
                raise ValueError(f"PostgreSQL allows a schema's name {MAX_SCHEMA_BYTES} bytes")
        elif "://" in name:
            raise ValueError("the destination is a folder, an .xlsx file or a postgresql:// address")
        elif self.server_schema:
            raise ValueError("`schema` is for a postgresql:// address")
        elif name.endswith((".csv", ".parquet", ".xls")):
            raise ValueError("give a folder, which gets a file for each table, or an .xlsx file")
        elif (self.file_format == "xlsx") != name.endswith(".xlsx"):
            raise ValueError("the format xlsx and a name that ends in .xlsx go together")
        return self
