# A synthetic cohort with hourly readings: no real patient is in it. Copy this file as the start of your own study.
name: synthetic course demo

stays:
  path: synthetic_stays.csv  # relative to this file
  id: stay_id
  patient: patient_id
  time_zero: admitted

measurements:
  path: synthetic_readings.csv
  id: stay_id
  code: marker
  value: value
  hours: hours
  window_hours: [0, 48]

outcome:
  name: death in hospital
  column: status
  positive: [died]
  negative: [in hospital]
  competing: [discharged]
  last_contact: last_seen
  horizon_days: 14

markers:
  heart_rate: {codes: [heart_rate]}
  map: {codes: [map]}
  resp_rate: {codes: [resp_rate]}
  gcs: {codes: [gcs]}
  lactate: {codes: [lactate], unit: mmol/L}
  creatinine: {codes: [creatinine], unit: umol/L}
  sodium: {codes: [sodium]}

covariates:
  age: {column: age}
  sex: {column: sex, type: category}

comparators:
  admission_sofa: {column: admission_sofa, direction: high_is_bad}

analyses: [course]
