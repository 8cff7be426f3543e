# Synthetic raw records in the layout of MIMIC-IV: no real patient is in them.
name: synthetic records demo

records:
  format: mimic_iv
  path: synthetic_records  # relative to this file
  time_zero: sepsis_onset  # so the cohort is the Sepsis-3 stays

outcome: {derived: death, horizon_days: 90}
markers: [sofa, lactate, creatinine, urea, platelets, leukocytes, map, heart_rate]
covariates: [age, sex]
