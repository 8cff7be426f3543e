"""Lands a hospital's own infusions, ventilation, antibiotics and cultures as text, which staging parses."""

from collections import Counter
from collections.abc import Sequence

import pyarrow as pa

from sepsimart.python_assets.inputs.landing.database import DuckDBLanding
from sepsimart.python_assets.inputs.landing.fields import Field
from sepsimart.python_assets.inputs.landing.raw_tables import read_columns
from sepsimart.python_assets.inputs.landing.records.source import Landed, insert
from sepsimart.python_assets.inputs.landing.rows import code_key
from sepsimart.python_assets.study.concepts import DRUGS, VENTILATION
from sepsimart.python_assets.study.record_tables import Episodes
from sepsimart.python_assets.study.schema import Study


def land_episodes(
    database: DuckDBLanding, name: str, source: Episodes, concepts: Sequence[Field], study: Study
) -> Landed:
    table, (stay_id, *texts) = read_columns(database, study, name, source, [source.id, *source.columns.values()])
    cells = dict(zip(source.columns, texts, strict=True))
    code, rows, rows_by_code = cells.pop("code"), table.relation, Counter[str]()
    selected = ", ".join(f"coalesce({text}, '') as raw_{column}" for column, text in cells.items())
    if source.columns["code"]:
        of_table = (field for field in concepts if field.name in (DRUGS if name == "infusions" else VENTILATION))
        fields = {code_key(mapped): field.id for field in of_table for mapped in field.codes}
        found = {}
        for spelling, n_rows in database.rows(f"select coalesce({code}, ''), count(*) from {rows} group by 1"):
            rows_by_code[code_key(spelling)] += n_rows
            if code_key(spelling) in fields:
                found[spelling] = fields[code_key(spelling)]
        codes = {"spelling": pa.array(found, pa.string()), "field_id": pa.array(found.values(), pa.int32())}
        database.register("episode_codes", pa.table(codes))
        selected, rows = f"{selected}, field_id", f"{rows} join episode_codes on {code} = spelling"
    query = f"select '{name}' as source, file_number, row_number, {stay_id} as stay_id, {selected} from {rows}"
    return Landed(table.files, table.n_rows, insert(database, "raw_episodes", query), rows_by_code)
