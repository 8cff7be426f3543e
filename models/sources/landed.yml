sources:
  - name: landed
    schema: "{{ target.schema }}"
    tables:
      - name: study_settings
        description: "One row, with the settings that SQL needs."
        columns:
          - {name: has_ids, data_type: boolean, description: Whether the stays have an id column.}
          - {name: has_last_contact, data_type: boolean, description: Whether a date of last contact is mapped.}
          - {name: counts_readings, data_type: boolean, description: Whether the number of readings is a comparator.}
          - {name: runs_course, data_type: boolean, description: Whether the study has the analysis course.}
          - {name: within_hours, data_type: integer, description: "How far ahead course looks, if it is an early warning."}
          - {name: count_repeats, data_type: boolean, description: "Whether exactly repeated readings each count; NULL where the study does not say."}
          - {name: time_field_id, data_type: integer, description: The field that times the readings.}
          - {name: follow_up_field_id, data_type: integer, description: The field under which negative follow-up is listed.}
          - {name: window_from, data_type: double, description: The first hour of the window.}
          - {name: window_to, data_type: double, description: The hour at which the window ends.}
          - {name: later_from, data_type: double, description: The first hour of the later window.}
          - {name: later_to, data_type: double, description: The hour at which the later window ends.}
          - {name: horizon_days, data_type: double, description: The outcome's horizon.}
          - {name: without_event, data_type: varchar, description: "censored or competing: what an early end of follow-up means; NULL where the study does not say."}
          - {name: as_of_day, data_type: double, description: "The date up to which outcomes are known, in days since 1970."}
          - {name: holdout_after_day, data_type: double, description: "The last date of the training stays, in days since 1970."}
          - {name: panel_size, data_type: integer, description: Markers in the panel.}
          - {name: min_coverage, data_type: double, description: The share of the panel that the index needs.}
          - {name: definitions, data_type: varchar, description: "With records, published or mimic_code."}
          - {name: starts_at_onset, data_type: boolean, description: Whether time zero is the onset of sepsis.}
          - {name: derived_outcome, data_type: varchar, description: "hospital_death, death, sepsis3 or septic_shock, where the outcome is derived from records."}
          - {name: days_followed, data_type: double, description: For how long after the last discharge the records would show a death.}
          - {name: has_other_drugs, data_type: boolean, description: Whether a hospital's table of antibiotics lists other drugs too.}
      - name: study_fields
        description: One row per thing that the study reads from a file.
        columns:
          - {name: field_id, data_type: integer, description: Its number in this run.}
          - {name: name, data_type: varchar, description: "The variable's name, or the study file's key."}
          - {name: role, data_type: varchar, description: "marker, covariate, comparator, criterion, outcome, days, event_date, last_contact, time_zero, time, entered, keep or holdout."}
          - {name: kind, data_type: varchar, description: "number, code or date."}
          - {name: in_panel, data_type: boolean, description: Whether it is a marker of the panel.}
          - {name: label, data_type: varchar, description: Its name for people.}
          - {name: unit, data_type: varchar, description: Its canonical unit.}
          - {name: direction, data_type: varchar, description: "high_is_bad, low_is_bad or two_sided."}
          - {name: plausible_low, data_type: double, description: The lowest plausible value.}
          - {name: plausible_high, data_type: double, description: The highest plausible value.}
          - {name: normal_low, data_type: double, description: Where the normal range of a two-sided marker starts.}
          - {name: normal_high, data_type: double, description: Where it ends.}
          - {name: take, data_type: varchar, description: "How the readings become the stay's value: worst, first, last, median, mean, sum or change."}
          - {name: is_derived, data_type: boolean, description: Whether it is computed from two other markers.}
          - {name: catalogue_marker, data_type: varchar, description: The catalogue's marker that it is; NULL for anything else.}
          - {name: readings_of, data_type: varchar, description: "The name under which its readings are read: its own, unless it is a further summary of another marker."}
          - {name: record_concept, data_type: varchar, description: "With records, the concept that it is (role record) or reads; computed:NAME for one that no file holds."}
      - name: study_criteria
        description: One row per criterion of the cohort, or one per value that it lists.
        columns:
          - {name: step, data_type: integer, description: "Its place in the order, from 1."}
          - {name: name, data_type: varchar, description: What the stays that meet it are called.}
          - {name: kind, data_type: varchar, description: "variable, first_stay or model."}
          - {name: concept, data_type: varchar, description: "The variable, as core_observations names it."}
          - {name: at_least, data_type: double, description: The lowest value that is kept.}
          - {name: below, data_type: double, description: Values under this are kept.}
          - {name: measured, data_type: boolean, description: Whether a stay must have a value or lack one.}
          - {name: listed, data_type: varchar, description: A level or number that is kept.}
          - {name: model, data_type: varchar, description: The dbt model that lists the stays to keep.}
      - name: study_spellings
        description: One row per text to which the study gives a meaning.
        columns:
          - {name: source, data_type: varchar, description: stays or measurements.}
          - {name: field_id, data_type: integer, description: See study_fields.}
          - {name: spelling, data_type: varchar, description: The text.}
          - {name: meaning, data_type: varchar, description: "missing, event, no_event, competing, level:NAME for a category's, hours:NUMBER for a visit, or listed for the values of keep and holdout."}
      - name: study_units
        description: One row per spelling of a unit that the files hold and that a field can be converted from. Canonical = (value − subtract_first) × multiply_by ÷ divide_by.
        columns:
          - {name: field_id, data_type: integer, description: See study_fields.}
          - {name: spelling, data_type: varchar, description: As the file writes it; empty for a value that comes without a unit.}
          - {name: multiply_by, data_type: double, description: See the formula.}
          - {name: divide_by, data_type: double, description: See the formula.}
          - {name: subtract_first, data_type: double, description: See the formula.}
      - name: unicode_forms
        description: "One row, with the characters that Unicode counts as forms of an ASCII one, such as full-width digits."
        columns:
          - {name: written, data_type: varchar, description: "The characters, end to end."}
          - {name: plain, data_type: varchar, description: The ASCII character for each.}
      - name: calendar_words
        description: "One row per name of a month or weekday, from Unicode's CLDR. Empty in a study without dates."
        columns:
          - {name: word, data_type: varchar, description: "In lower case, without a full stop."}
          - {name: month_number, data_type: integer, description: "From 1 to 12, if it names a month."}
          - {name: is_weekday, data_type: boolean, description: Whether it names a day of the week.}
      - name: zone_offsets
        description: One row per week in the zone of stays.timezone. Empty without that key.
        columns:
          - {name: week_number, data_type: integer, description: Weeks since 1970 on the local clock.}
          - {name: seconds_before, data_type: integer, description: The offset from UTC as the week begins.}
          - {name: changes_at, data_type: bigint, description: "When the next offset begins, in seconds since 1970 on the local clock."}
          - {name: seconds_after, data_type: integer, description: The offset from UTC as the week ends.}
      - name: raw_sources
        description: One row per table read.
        columns:
          - {name: source, data_type: varchar, description: stays or measurements.}
          - {name: description, data_type: varchar, description: Its path in the study file.}
          - {name: decimal_mark, data_type: varchar, description: "point or comma, where the study says."}
          - {name: date_order, data_type: varchar, description: "day_first, month_first or year_first, where the study says."}
          - {name: n_read, data_type: bigint, description: "Rows read; for a wide table, mapped cells."}
          - {name: n_unmapped, data_type: bigint, description: Rows left behind because their code is not mapped.}
          - {name: n_blank, data_type: bigint, description: "Blank cells of a wide table, which are left behind too."}
          - {name: n_left_out, data_type: bigint, description: "Rows, or a wide table's cells, left behind by measurements.keep."}
          - {name: n_absent_values, data_type: bigint, description: Values listed under measurements.keep that no row has.}
      - name: raw_files
        description: One row per file read.
        columns:
          - {name: source, data_type: varchar, description: stays or measurements.}
          - {name: file_number, data_type: integer, description: Its place among the files of the source.}
          - {name: file, data_type: varchar, description: Its name.}
      - name: raw_codes
        description: One row per mapped code.
        columns:
          - {name: field_id, data_type: integer, description: See study_fields.}
          - {name: code, data_type: varchar, description: The code as the study spells it.}
          - {name: n_rows, data_type: bigint, description: Rows that have it.}
          - {name: suggestion, data_type: varchar, description: "The nearest codes in the file, where it has none."}
      - name: raw_stays
        description: One row per row of the stays.
        columns:
          - {name: stay_row, data_type: bigint, description: "The row's place among all rows of the stays, from 1."}
          - {name: file_number, data_type: integer, description: See raw_files.}
          - {name: row_number, data_type: bigint, description: The row as an editor or spreadsheet numbers it.}
          - {name: stay_id, data_type: varchar, description: The stay.}
          - {name: patient_id, data_type: varchar, description: "The person, where mapped."}
          - {name: visit_number, data_type: integer, description: "0 for the row that is the stay, from 1 for a further visit that is read, and NULL for any other."}
      - name: raw_stay_cells
        description: One row per mapped cell of the stays.
        columns:
          - {name: stay_row, data_type: bigint, description: "The row's place among all rows of the stays, from 1."}
          - {name: field_id, data_type: integer, description: See study_fields.}
          - {name: is_later, data_type: boolean, description: Whether it belongs to the later time of kinetics.}
          - {name: raw_value, data_type: varchar, description: The cell as written.}
          - {name: raw_unit, data_type: varchar, description: The marker's unit column as written; empty for none.}
      - name: raw_readings
        description: One row per reading of a mapped code.
        columns:
          - {name: file_number, data_type: integer, description: See raw_files.}
          - {name: row_number, data_type: bigint, description: The row as an editor or spreadsheet numbers it.}
          - {name: stay_id, data_type: varchar, description: The stay.}
          - {name: raw_time, data_type: varchar, description: "The hours, the timestamp or the visit as written; a stand-in of the same form where the next columns hold it."}
          - {name: elapsed, data_type: double, description: "The time since time zero in the file's unit, where Parquet stores a number."}
          - {name: day_number, data_type: double, description: "The date in days since 1970, where Parquet stores a timestamp."}
          - {name: clock_seconds, data_type: double, description: That timestamp's time of day.}
          - {name: is_utc, data_type: boolean, description: "Whether that timestamp is in UTC, and not without a zone."}
          - {name: raw_entered, data_type: varchar, description: The time of entry as written; empty for none.}
          - {name: field_id, data_type: integer, description: See study_fields.}
          - {name: code_number, data_type: integer, description: "Which of the study's codes it has, since a marker can have several."}
          - {name: raw_value, data_type: varchar, description: The cell as written; a stand-in of the same form where `number` holds it.}
          - {name: raw_unit, data_type: varchar, description: The unit column as written; empty for none.}
          - {name: number, data_type: double, description: "The value in the file's unit, where Parquet stores a number."}
