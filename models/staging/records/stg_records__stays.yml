models:
  - name: stg_records__stays
    description: "One row per stay in intensive care, with its patient and its hospital admission."
    columns:
      - {name: stay_id, data_type: varchar, description: The stay in intensive care.}
      - {name: stay_key, data_type: varchar, description: "Its id, as other tables are matched to it."}
      - {name: patient_id, data_type: varchar, description: The person.}
      - {name: admission_id, data_type: varchar, description: The hospital admission.}
      - {name: admitted_at, data_type: timestamp, description: The start of the stay.}
      - {name: discharged_at, data_type: timestamp, description: The discharge.}
      - {name: left_hospital_at, data_type: timestamp, description: The end of the hospital admission.}
      - {name: died_in_hospital, data_type: boolean, description: Whether the admission ended in death.}
      - {name: died_at, data_type: timestamp, description: The date or time of death.}
      - {name: last_contact_at, data_type: timestamp, description: "When the patient was last known to be alive, where the source says."}
      - {name: last_discharge_at, data_type: timestamp, description: The end of the patient's last admission.}
      - {name: age, data_type: double, description: Whole years at admission.}
      - {name: sex, data_type: varchar, description: The sex as written.}
      - {name: weight, data_type: double, description: The weight in kg.}
