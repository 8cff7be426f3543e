"""What a user is told when the input gate blocks: the file, the place, the cause and the fix, and never a value."""

import pandas as pd

from sepsimart.expectations.check import Evidence

UNKNOWN_OUTCOMES = """
    select level, row_number from stg_stay_cells join stg_stay_rows as stay_rows using (stay_row)
    where role = 'outcome' and meaning in ('', 'contradictory') and stay_rows.status = 'used'
"""
# More different codes than this are no outcome, but a column of ids or values mapped by mistake.
MAX_CODES_SHOWN = 8
_FORMAT_FIXES = {
    "ambiguous_decimal": "numbers such as 1,250 or 1.250 are ambiguous. Set `{source}.decimal` to point or comma",
    "ambiguous_date": (
        "the order of day, month and year is open. Set `{source}.date_format` to day_first, month_first or year_first"
    ),
    "ambiguous_time_zone": "only one of the time and time zero has a time zone. Export both the same way",
}


def _file(evidence: Evidence, source: str) -> str:
    return str(evidence.query("select description from raw_sources where source = ?", [source]).iloc[0, 0])


def ambiguous_cells(evidence: Evidence, failed: pd.DataFrame) -> str:
    found = evidence.query(
        """
        select source, reason, string_agg(distinct field, ', ' order by field) as fields, min(row_number) as first_row
        from input_issues where reason like 'ambiguous%' group by all order by all
        """
    )
    return "\n".join(
        f"{_file(evidence, source)}, from row {row} ({fields}): {_FORMAT_FIXES[reason].format(source=source)}."
        for source, reason, fields, row in found.itertuples(index=False)
    )


def no_stays(evidence: Evidence, failed: pd.DataFrame) -> str:
    fates = evidence.query(
        "select n_rows || ' rows: ' || description as fate from row_accounting where source = 'stays'"
    )
    cause = "; ".join(fates["fate"]) or "it has a header and no rows"
    return f"{_file(evidence, 'stays')} gives no stays ({cause}). Check the export, `stays.id` and `stays.keep`."


def conflicting_ids(evidence: Evidence, failed: pd.DataFrame) -> str:
    pairs = evidence.query(
        """
        with rows as (
            select *, min(file_number) over (partition by stay_key) as first_file,
                max(file_number) over () > 0 as has_several_files
            from stg_stay_rows where status in ('used', 'conflicting_duplicate')
        )
        select 'rows ' || first_row_number || ' and ' || row_number
            || if(has_several_files, format(' of files {} and {} in name order', first_file + 1, file_number + 1), '')
            as pair
        from rows where status = 'conflicting_duplicate' order by stay_row limit 5
        """
    )
    return (
        f"{_file(evidence, 'stays')}: the same stay id comes with different values in {'; '.join(pairs['pair'])} "
        f"({failed['observed'].sum():.0f} in all). Keep one row per stay, or point `stays.id` at the stay's own id."
    )


def unknown_outcome_codes(evidence: Evidence, failed: pd.DataFrame) -> str:
    codes = evidence.query(
        f"select level, count(*), min(row_number) from ({UNKNOWN_OUTCOMES}) group by 1 order by 2 desc, 1"
    )
    place = f"{_file(evidence, 'stays')}, column {evidence.study.outcome.column!r}"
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


def unusable_values(evidence: Evidence, failed: pd.DataFrame) -> str:
    return "\n".join(
        _unusable_variable(evidence, name, share) for name, share in failed[["subject", "observed"]].to_numpy()
    )


def _unusable_variable(evidence: Evidence, name: str, share: float) -> str:
    issues = evidence.query(
        """
        select reason, description, count(*) as n_values
        from input_issues join reasons using (reason) where field = ? and is_fault
        group by all order by n_values desc, reason
        """,
        [name],
    )
    causes = ", ".join(issues["n_values"].astype(str) + " " + issues["description"])
    units = evidence.query("select unit from int_fitting_units where marker = ? order by 1", [name])["unit"].tolist()
    if units:
        fix = f"They would fit the unit {' or '.join(units)}: set `markers.{name}.unit` if that is right."
    elif issues["reason"][0] == "unknown_unit" and name not in evidence.study.markers:
        fix = "Its readings come in several units. Export them in one."
    elif issues["reason"][0] == "unknown_level":
        fix = f"List each spelling under `covariates.{name}.levels`, or under `covariates.{name}.missing`."
    elif (comparator := evidence.study.comparators.get(name)) and comparator.probability:
        fix = "A probability is a plain number from 0 to 1: divide percentages by 100, and list codes under `missing`."
    elif issues["reason"][0] == "no_time":
        fix = "Check the readings' times, and that every stay has its `time_zero`."
    elif name.startswith(("stays.", "outcome.")):
        fix = "Check the column; list what stands for 'none', such as 1900-01-01, under `stays.missing`."
    elif issues["reason"][0] == "unknown_unit":
        fix = f"Set `markers.{name}.unit` to settle an ambiguous unit, or correct the unit column."
    else:
        fix = "Check the column; list codes for 'not measured' under `missing`, or widen `range`."
    [(file, row)] = evidence.query(
        """
        select file, row_number from input_issues join reasons using (reason) join raw_files using (source, file)
        where field = ? and is_fault order by source, file_number, row_number limit 1
        """,
        [name],
    ).to_numpy()
    return f"{file}, from row {row}: {share:.0%} of the values of {name} are unusable ({causes}). {fix}"


def unmatched_stays(evidence: Evidence, failed: pd.DataFrame) -> str:
    fates = evidence.query(
        """
        select n_rows || ' ' || description as fate from row_accounting
        where source = 'measurements' and status in ('outside_cohort', 'outside_window') order by n_rows desc
        """
    )
    return (
        f"{_file(evidence, 'measurements')}: only {failed['observed'].sum():.0%} of the stays have a reading in "
        f"the window (readings: {', '.join(fates['fate']) or 'none left out'}). Check that `measurements.id` holds the "
        "same ids as `stays.id`, leading zeros included, and that the times and `window_hours` count from time zero."
    )


def absent_codes(evidence: Evidence, failed: pd.DataFrame) -> str:
    absent = evidence.query(
        "select code, name, suggestion from raw_codes join study_fields using (field_id) where n_rows = 0 order by all"
    )
    return "\n".join(
        f"{_file(evidence, 'measurements')}: the code {code!r} of {name} never occurs.{suggestion} "
        "Correct or remove it."
        for code, name, suggestion in absent.itertuples(index=False)
    )


def too_few_events(evidence: Evidence, failed: pd.DataFrame) -> str:
    statuses = evidence.query(
        "select count(*) || ' ' || outcome_status as status from stays group by outcome_status order by 1"
    )
    short = " and ".join(f"{count:.0f} {kind}" for kind, count in failed[["subject", "observed"]].to_numpy())
    use = "judged" if evidence.study.frozen else "fitted"
    return (
        f"{_file(evidence, 'stays')}: only {short} can be {use} on, and {failed['at_least'].max():.0f} of each are "
        f"needed (all stays: {', '.join(statuses['status']) or 'none'}). "
        "Check the outcome's codes and follow-up, or add stays."
    )


def too_few_patients(evidence: Evidence, failed: pd.DataFrame) -> str:
    return (
        f"{_file(evidence, 'stays')}: the rarer outcome belongs to {failed['observed'].sum():.0f} patients, "
        f"too few for {evidence.study.validation.folds} folds. Check `stays.patient`, or lower `validation.folds`."
    )


def empty_holdout(evidence: Evidence, failed: pd.DataFrame) -> str:
    return f"{_file(evidence, 'stays')}: `validation.holdout` names no stay with a known outcome. Check that rule."


def low_coverage(evidence: Evidence, failed: pd.DataFrame) -> str:
    rarest = evidence.query(
        """
        select field || ' ' || round(100 * coverage)::int || '%' as marker from input_quality
        where role = 'marker' and field in (select marker from markers) order by coverage, field limit 5
        """
    )
    fix = "Map more of the model's markers" if evidence.study.frozen else "Remove the rarest markers"
    return (
        f"{evidence.study.file.name}: only {failed['observed'].sum():.0%} of the stays have 60% of the panel, which "
        f"the index needs. {fix} ({', '.join(rarest['marker'])}), or widen the window."
    )


def absent_listed_values(evidence: Evidence, failed: pd.DataFrame) -> str:
    return f"{_file(evidence, 'stays')}: no row has some of the values under {', '.join(failed['subject'])}."
