"""What a user is told when the input gate blocks: the file, the place, the cause and the fix, and never a value."""

import pandas as pd

from sepsimart.expectations.unit_messages import unknown_unit_advice
from sepsimart.python_assets.analyses.working_database import WorkingDatabase
from sepsimart.python_assets.study.covariate_ranges import measure_and_unit
from sepsimart.python_assets.study.schema import Study

OUTCOME_CELLS = """
    select meaning, level, row_number from stg_stay_cells join int_stay_row_fates as stay_rows using (stay_row)
    where role = 'outcome' and stay_rows.status in ('used', 'later_visit')
"""
# More different codes than this are no outcome, but a column of ids or values mapped by mistake.
MAX_CODES_SHOWN = 8
_FORMAT_FIXES = {
    "ambiguous_decimal": "numbers such as 1,250 or 1.250 are ambiguous. Set `{source}.decimal` to point or comma",
    "ambiguous_date": (
        "the order of day, month and year is open. Set `{source}.date_format` to day_first, month_first or year_first"
    ),
    "ambiguous_repeat": (
        "a stay has the same value twice on one day or visit. Set `measurements.count_repeats` to true if those are "
        "separate readings, or to false if they are copies, as from overlapping exports"
    ),
    "ambiguous_time_zone": (
        "only one of the time and time zero has a time zone. Set `stays.timezone` to the zone of the other"
    ),
}


def _file(database: WorkingDatabase, source: str) -> str:
    return str(database.query("select description from raw_sources where source = ?", [source]).iloc[0, 0])


def ambiguous_cells(database: WorkingDatabase, failed: pd.DataFrame) -> str:
    found = database.query(
        """
        select source, reason, string_agg(distinct field, ', ' order by field) as fields, min(row_number) as first_row
        from input_issues where reason like 'ambiguous%' group by all order by all
        """
    )
    return "\n".join(
        f"{_file(database, source)}, from row {row} ({fields}): {_FORMAT_FIXES[reason].format(source=source)}."
        for source, reason, fields, row in found.itertuples(index=False)
    )


def no_stays(database: WorkingDatabase, failed: pd.DataFrame) -> str:
    emptied = database.query("select name, n_excluded from cohort_flow where n_stays = 0 and n_excluded > 0")
    for name, n_excluded in emptied.to_numpy():
        return (
            f"{database.study.file.name}: the criterion {name!r} of `cohort` excludes all {n_excluded} stays that "
            "reach it. Check its levels, its limits (a marker's are in its canonical unit) or its model's ids."
        )
    fates = database.query(
        "select n_rows || ' rows: ' || description as fate from row_accounting where source = 'stays'"
    )
    cause = "; ".join(fates["fate"]) or "it has a header and no rows"
    return f"{_file(database, 'stays')} gives no stays ({cause}). Check the export, `stays.id` and `stays.keep`."


def conflicting_ids(database: WorkingDatabase, failed: pd.DataFrame) -> str:
    pairs = database.query(
        """
        with rows as (
            select *, min(file_number) over (partition by stay_key) as first_file,
                max(file_number) over () > 0 as has_several_files
            from stg_stay_rows where status in ('used', 'later_visit', 'conflicting_duplicate')
        )
        select 'rows ' || first_row_number || ' and ' || row_number
            || if(has_several_files, format(' of files {} and {} in name order', first_file + 1, file_number + 1), '')
            as pair, count(*) over () as n_pairs
        from rows where status = 'conflicting_duplicate' order by stay_row limit 5
        """
    )
    fix = (
        "If the rows are visits or REDCap events, name their column as `stays.visit`, the first visit as `stays.at`, "
        "and the outcome's as `outcome.at`. Otherwise point `stays.id` at the stay's own id, or keep one row per stay."
    )
    if database.study.stays.visit:
        fix = (
            "A stay needs one row for each `at`. Leave a repeating form's rows out with `stays.keep`, as in "
            "{redcap_repeat_instrument: ['']}, and list several visits in one `at` only where a stay has one of them."
        )
    return (
        f"{_file(database, 'stays')}: the same stay id comes with different values in {'; '.join(pairs['pair'])} "
        f"({pairs['n_pairs'][0]} in all). {fix}"
    )


def unknown_outcome_codes(database: WorkingDatabase, failed: pd.DataFrame) -> str:
    codes = database.query(
        f"""
        select level, count(*), min(row_number) from ({OUTCOME_CELLS})
        where meaning in ('', 'contradictory') group by 1 order by 2 desc, 1
        """
    )
    place = f"{_file(database, 'stays')}, column {database.study.outcome.column!r}"
    if len(codes) > MAX_CODES_SHOWN:
        return f"{place}: {len(codes)} different values are in neither list of codes. Is `outcome.column` right?"
    listed = ", ".join(
        f"{code[:30]!r} ({count} stays, first in row {row})" for code, count, row in codes.itertuples(index=False)
    )
    return (
        f"{place}: unknown outcome code {listed}. "
        "Put each in exactly one of `outcome.positive`, `outcome.negative` and `outcome.competing`, "
        "or in `stays.missing`."
    )


def unusable_values(database: WorkingDatabase, failed: pd.DataFrame) -> str:
    return "\n".join(
        _unusable_variable(database, name, share) for name, share in failed[["subject", "observed"]].to_numpy()
    )


def _unusable_variable(database: WorkingDatabase, name: str, share: float) -> str:
    issues = database.query(
        """
        select reason, description, count(*) as n_values
        from input_issues join reasons using (reason) where field = ? and is_fault
        group by all order by n_values desc, reason
        """,
        [name],
    )
    causes = ", ".join(issues["n_values"].astype(str) + " " + issues["description"])
    units = database.query("select unit from int_fitting_units where marker = ? order by 1", [name])["unit"].tolist()
    study, reason = database.study, issues["reason"][0]
    fitting = f"They would fit the unit {' or '.join(units)}"
    if reason == "unknown_unit" and name in study.markers and study.marker(name).unit:
        fix = unknown_unit_advice(database.connection, name) + (f" {fitting}." if units else "")
    elif units and _has_unit_column(study, name):
        fix = (
            f"{fitting}: if that is right, set `markers.{name}.unit`, and `markers.{name}.unit_spellings: "
            "{'SPELLING': UNIT}` where the unit column says otherwise."
        )
    elif units:
        fix = f"{fitting}: set `markers.{name}.unit` if that is right."
    elif reason == "implausible" and _is_body_measure(study, name):
        fix = (
            f"List codes for 'not measured' under `covariates.{name}.missing`, or give `covariates.{name}.unit` "
            f"(such as months, days or g) or `covariates.{name}.range`."
        )
    elif reason == "no_entry_time":
        fix = "Check the column of `measurements.entered`: it holds dates and times, or numbers."
    elif reason == "no_time" and study.measurements and study.measurements.visit:
        fix = "Give each visit its hours under `measurements.visits`, or leave it out with `measurements.keep`."
    elif issues["reason"][0] == "unknown_unit" and name not in database.study.markers:
        fix = "Its readings come in several units. Export them in one."
    elif issues["reason"][0] == "unknown_level":
        fix = f"List each spelling under `covariates.{name}.levels`, or under `covariates.{name}.missing`."
    elif (comparator := database.study.comparators.get(name)) and comparator.probability:
        fix = "A probability is a plain number from 0 to 1: divide percentages by 100, and list codes under `missing`."
    elif issues["reason"][0] == "no_time":
        fix = "Check the readings' times, and that every stay has its `time_zero`."
    elif name.startswith("cohort."):
        fix = (
            "Check the column, and list codes for 'not measured' under `stays.missing`. To give it a `unit` or a "
            "`range`, map it as a covariate or marker, and name that as the criterion's `variable`."
        )
    elif name == "outcome.event_date":
        fix = "Correct those cells. Only if such a text means that there was no event, list it under `stays.missing`."
    elif name.startswith(("stays.", "outcome.")):
        fix = "Check the column; list what stands for 'none', such as 1900-01-01, under `stays.missing`."
    elif issues["reason"][0] == "unknown_unit":
        fix = f"Its readings come in several units. Set `markers.{name}.unit`, which they are then converted to."
    else:
        fix = "Check the column; list codes for 'not measured' under `missing`, or widen `range`."
    [(file, row)] = database.query(
        """
        select file, row_number from input_issues join reasons using (reason) join raw_files using (source, file)
        where field = ? and is_fault order by source, file_number, row_number limit 1
        """,
        [name],
    ).to_numpy()
    return f"{file}, from row {row}: {share:.0%} of the values of {name} are unusable ({causes}). {fix}"


def _has_unit_column(study: Study, name: str) -> bool:
    mapping = study.markers[name]
    return bool(mapping.unit_column or (mapping.codes and study.measurements and study.measurements.unit))


def _is_body_measure(study: Study, name: str) -> bool:
    mapping = study.covariates.get(name)
    return bool(mapping and not mapping.range and measure_and_unit(name, mapping.column, mapping.unit)[0])


def unmatched_stays(database: WorkingDatabase, failed: pd.DataFrame) -> str:
    fates = database.query(
        """
        select n_rows || ' ' || description as fate from row_accounting
        where source = 'measurements' and status in ('outside_cohort', 'outside_window') order by n_rows desc
        """
    )
    return (
        f"{_file(database, 'measurements')}: only {failed['observed'].sum():.0%} of the stays have a reading in "
        f"the window (readings: {', '.join(fates['fate']) or 'none left out'}). Check that `measurements.id` holds the "
        "same ids as `stays.id`, leading zeros included, and that the times and `window_hours` count from time zero."
    )


def absent_codes(database: WorkingDatabase, failed: pd.DataFrame) -> str:
    absent = database.query(
        "select code, name, suggestion from raw_codes join study_fields using (field_id) where n_rows = 0 order by all"
    )
    place = database.study.file.name if database.study.records else _file(database, "measurements")
    return "\n".join(
        f"{place}: the code {code!r} of {name} never occurs.{suggestion} Correct or remove it."
        for code, name, suggestion in absent.itertuples(index=False)
    )


def too_few_events(database: WorkingDatabase, failed: pd.DataFrame) -> str:
    statuses = database.query(
        "select count(*) || ' ' || outcome_status as status from stays group by outcome_status order by 1"
    )
    short = " and ".join(f"{count:.0f} {kind}" for kind, count in failed[["subject", "observed"]].to_numpy())
    use = "evaluated" if database.study.frozen else "fitted"
    return (
        f"{_file(database, 'stays')}: only {short} can be {use} on, and {failed['at_least'].max():.0f} of each are "
        f"needed (all stays: {', '.join(statuses['status']) or 'none'}). "
        "Check the outcome's codes and follow-up, or add stays."
    )


def too_few_patients(database: WorkingDatabase, failed: pd.DataFrame) -> str:
    return (
        f"{_file(database, 'stays')}: the rarer outcome belongs to {failed['observed'].sum():.0f} patients, "
        f"too few for {database.study.validation.folds} folds. Check `stays.patient`, or lower `validation.folds`."
    )


def untimed_events(database: WorkingDatabase, failed: pd.DataFrame) -> str:
    return (
        f"{_file(database, 'stays')}: the events are dated in whole days, which cannot tell what happened within "
        f"{database.study.course.within_hours} hours. Give their times, or set `course.within_hours` to 24 or more."
    )


def untimed_readings(database: WorkingDatabase, failed: pd.DataFrame) -> str:
    return (
        f"{_file(database, 'measurements')}: the readings of {', '.join(failed['subject'])} are dated in whole days, "
        "so the score of an early hour would use readings from later that day. Give their times, or set "
        "`course.every_hours` to 24."
    )


def empty_holdout(database: WorkingDatabase, failed: pd.DataFrame) -> str:
    return f"{_file(database, 'stays')}: `validation.holdout` names no stay with a known outcome. Check that rule."


def low_coverage(database: WorkingDatabase, failed: pd.DataFrame) -> str:
    rarest = database.query(
        """
        select field || ' ' || round(100 * coverage)::int || '%' as marker from input_quality
        where role = 'marker' and field in (select marker from markers) order by coverage, field limit 5
        """
    )
    fix = "Map more of the model's markers" if database.study.frozen else "Remove the rarest markers"
    return (
        f"{database.study.file.name}: only {failed['observed'].sum():.0%} of the stays have 60% of the panel, which "
        f"the index needs. {fix} ({', '.join(rarest['marker'])}), or widen the window."
    )


def absent_listed_values(database: WorkingDatabase, failed: pd.DataFrame) -> str:
    return f"{database.study.file.name}: no row has some of the values under {', '.join(failed['subject'])}."
