"""The tables that go from one run to the next."""

KEPT = "kept:"
"""The last run's tables have this before their names. No dbt model can be named so."""

BY_ROW = ("stg_replaced_readings", "stg_repeated_readings", "stg_files__readings")
"""Models whose rows are known by a reading's file and row."""
BY_STAY = ("int_derived_readings", "int_summaries", "int_reading_totals", "int_matched_stays", "int_repeated_draws")
"""Models whose rows are known by `stay_number`."""
MERGED = (*BY_ROW, *BY_STAY)
"""The models that are built for the changed stays alone. In each, no stay's rows may depend on another stay's."""

OF_STAYS = ("raw_stays", "stg_stay_cells", "stg_stay_rows", "stg_files__stays", "int_source_stays")
PARSED_TEXTS = {
    "stg_values": "source, field_id, raw_value, raw_unit",
    "stg_timestamps": "source, field_id, raw_value",
    "stg_reading_times": "raw_time",
}
"""The models that give each text its meaning, and their columns that hold the text."""
FILES = "landed:files"
"""The number, path and digest of each file of readings."""

ALL = ("raw_readings", FILES, *MERGED, *OF_STAYS, *PARSED_TEXTS)

STAY_KEY = "coalesce(if(ends_with(stay_id, '.0'), stay_id[:-3], stay_id), '')"
"""What the macro `id_key` makes of an id. Readings without one count as a stay of their own."""
CHANGED = '"changed stays"'
"""A temporary table of the keys of the stays to stage again. The space keeps it from hiding a user's dbt model."""
IS_CHANGED = f"{STAY_KEY} in (from {CHANGED})"
MAX_CHANGED_SHARE = 0.5
"""Where more has changed, staging everything is quicker than merging."""
