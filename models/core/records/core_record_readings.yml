models:
  - name: core_record_readings
    description: "One row per charted value or laboratory result, before any plausible range is applied."
    columns:
      - {name: patient_id, data_type: varchar, description: The person.}
      - {name: admission_id, data_type: varchar, description: The hospital admission; NULL where it is not known.}
      - {name: stay_id, data_type: varchar, description: The stay; NULL for a result that is filed under the patient.}
      - {name: concept, data_type: varchar, description: "A marker of the catalogue, or gas_fio2, gas_specimen, urine_irrigant, ventilator_mode, oxygen_device or oxygen_flow."}
      - {name: observed_at, data_type: timestamp, description: When it was observed.}
      - {name: value, data_type: double, description: The number in the catalogue's unit.}
      - {name: qualifier, data_type: varchar, description: "<, <=, > or >= where the value is a bound."}
      - {name: label, data_type: varchar, description: "The name of a mode or device, arterial for a blood gas, or intubated for a verbal response."}
      - {name: specimen_id, data_type: varchar, description: "What groups the results of one blood gas; where NULL, their time does."}
      - {name: entered_at, data_type: timestamp, description: "When it was entered, where that is known."}
