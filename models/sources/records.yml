sources:
  - name: records
    schema: "{{ target.schema }}"
    tables:
      - name: study_rate_units
        description: One row per drug and spelling of a unit that it can be converted from. Canonical = rate × multiply_by ÷ divide_by × weight ^ weight_power.
        columns:
          - {name: field_id, data_type: integer, description: See study_fields.}
          - {name: spelling, data_type: varchar, description: The unit as written; empty for a row without one.}
          - {name: multiply_by, data_type: double, description: See the formula.}
          - {name: divide_by, data_type: double, description: See the formula.}
          - {name: weight_power, data_type: integer, description: "-1, 0 or 1."}

      - name: raw_item_readings
        description: "One row per reading of a mapped item of MIMIC-IV, in its own layout or in MEDS."
        columns:
          - {name: source, data_type: varchar, description: The table that it came from.}
          - {name: file_number, data_type: integer, description: See raw_files.}
          - {name: row_number, data_type: bigint, description: Its row in that file.}
          - {name: patient_id, data_type: varchar, description: The person.}
          - {name: admission_id, data_type: varchar, description: The hospital admission.}
          - {name: stay_id, data_type: varchar, description: The stay in intensive care.}
          - {name: field_id, data_type: integer, description: See study_fields.}
          - {name: code_number, data_type: integer, description: See raw_readings.}
          - {name: observed_at, data_type: timestamp, description: When it was measured or happened.}
          - {name: value, data_type: double, description: The number.}
          - {name: unit, data_type: varchar, description: The unit as written; empty for none.}
          - {name: label, data_type: varchar, description: "The text, for the few concepts that need it."}
          - {name: specimen_id, data_type: varchar, description: The laboratory's specimen.}
          - {name: entered_at, data_type: timestamp, description: When it was stored.}

      - name: raw_mimic_infusions
        description: One row per row of inputevents with a mapped drug.
        columns:
          - {name: source, data_type: varchar, description: The table that it came from.}
          - {name: file_number, data_type: integer, description: See raw_files.}
          - {name: row_number, data_type: bigint, description: Its row in that file.}
          - {name: stay_id, data_type: varchar, description: The stay in intensive care.}
          - {name: field_id, data_type: integer, description: See study_fields.}
          - {name: code_number, data_type: integer, description: See raw_readings.}
          - {name: started_at, data_type: timestamp, description: Its start.}
          - {name: ended_at, data_type: timestamp, description: Its end.}
          - {name: rate, data_type: double, description: The rate.}
          - {name: unit, data_type: varchar, description: The unit as written; empty for none.}
          - {name: weight, data_type: double, description: The weight in kg.}

      - name: raw_mimic_patients
        description: One row per row of patients.
        columns:
          - {name: source, data_type: varchar, description: The table that it came from.}
          - {name: file_number, data_type: integer, description: See raw_files.}
          - {name: row_number, data_type: bigint, description: Its row in that file.}
          - {name: patient_id, data_type: varchar, description: The person.}
          - {name: sex, data_type: varchar, description: The sex as written.}
          - {name: anchor_age, data_type: double, description: The age in the anchor year.}
          - {name: anchor_year, data_type: double, description: A year on the shifted calendar.}
          - {name: died_on, data_type: timestamp, description: The date of death.}

      - name: raw_mimic_admissions
        description: One row per row of admissions.
        columns:
          - {name: source, data_type: varchar, description: The table that it came from.}
          - {name: file_number, data_type: integer, description: See raw_files.}
          - {name: row_number, data_type: bigint, description: Its row in that file.}
          - {name: patient_id, data_type: varchar, description: The person.}
          - {name: admission_id, data_type: varchar, description: The hospital admission.}
          - {name: discharged_at, data_type: timestamp, description: The discharge.}
          - {name: died_at, data_type: timestamp, description: The date or time of death.}
          - {name: expire_flag, data_type: double, description: 1 for a death in hospital.}

      - name: raw_mimic_prescriptions
        description: One row per row of prescriptions.
        columns:
          - {name: source, data_type: varchar, description: The table that it came from.}
          - {name: file_number, data_type: integer, description: See raw_files.}
          - {name: row_number, data_type: bigint, description: Its row in that file.}
          - {name: patient_id, data_type: varchar, description: The person.}
          - {name: admission_id, data_type: varchar, description: The hospital admission.}
          - {name: started_at, data_type: timestamp, description: Its start.}
          - {name: ended_at, data_type: timestamp, description: Its end.}
          - {name: drug, data_type: varchar, description: The drug's name.}
          - {name: drug_type, data_type: varchar, description: "MAIN, BASE or ADDITIVE."}
          - {name: route, data_type: varchar, description: The route.}

      - name: raw_mimic_cultures
        description: One row per row of microbiologyevents.
        columns:
          - {name: source, data_type: varchar, description: The table that it came from.}
          - {name: file_number, data_type: integer, description: See raw_files.}
          - {name: row_number, data_type: bigint, description: Its row in that file.}
          - {name: patient_id, data_type: varchar, description: The person.}
          - {name: culture_id, data_type: varchar, description: The specimen.}
          - {name: taken_on, data_type: timestamp, description: The date on which it was taken.}
          - {name: taken_at, data_type: timestamp, description: When it was taken.}
          - {name: specimen, data_type: varchar, description: The kind of specimen.}
          - {name: organism, data_type: varchar, description: What grew.}
          - {name: organism_item, data_type: double, description: The organism's item id.}

      - name: raw_meds_events
        description: "One row per MEDS event that is read, but for readings and ICU admissions."
        columns:
          - {name: source, data_type: varchar, description: The table that it came from.}
          - {name: file_number, data_type: integer, description: See raw_files.}
          - {name: row_number, data_type: bigint, description: Its row in that file.}
          - {name: patient_id, data_type: varchar, description: The person.}
          - {name: admission_id, data_type: varchar, description: The hospital admission.}
          - {name: stay_id, data_type: varchar, description: The stay in intensive care.}
          - {name: kind, data_type: varchar, description: The first part of the event's code.}
          - {name: detail, data_type: varchar, description: Its second part.}
          - {name: field_id, data_type: integer, description: See study_fields.}
          - {name: code_number, data_type: integer, description: See raw_readings.}
          - {name: observed_at, data_type: timestamp, description: When it was measured or happened.}
          - {name: value, data_type: double, description: The number.}
          - {name: unit, data_type: varchar, description: The unit as written; empty for none.}
          - {name: order_id, data_type: varchar, description: What pairs an infusion's start and end.}

      - name: raw_episodes
        description: "One row per infusion, ventilation, antibiotic or culture in a hospital's own tables."
        columns:
          - {name: source, data_type: varchar, description: The table that it came from.}
          - {name: file_number, data_type: integer, description: See raw_files.}
          - {name: row_number, data_type: bigint, description: Its row in that file.}
          - {name: stay_id, data_type: varchar, description: The stay in intensive care.}
          - {name: field_id, data_type: integer, description: See study_fields.}
          - {name: raw_start, data_type: varchar, description: The start as written; empty for none.}
          - {name: raw_end, data_type: varchar, description: The end as written; empty for none.}
          - {name: raw_rate, data_type: varchar, description: The rate as written; empty for none.}
          - {name: raw_unit, data_type: varchar, description: The unit as written; empty for none.}
          - {name: raw_weight, data_type: varchar, description: The weight as written; empty for none.}
          - {name: raw_name, data_type: varchar, description: The drug or specimen as written; empty for none.}
          - {name: raw_route, data_type: varchar, description: The route as written; empty for none.}
