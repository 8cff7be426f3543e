# From the raw records of MIMIC-IV to an index for its Sepsis-3 stays. The demo's 62 support no conclusion.
# Johnson et al., MIMIC-IV Clinical Database Demo 2.2, doi:10.13026/dp1f-ex47. README.md says how to get the data.
name: MIMIC-IV Sepsis-3
records:
  format: mimic_iv
  path: data/mimic_iv  # the folder that holds hosp and icu
  definitions: mimic_code
cohort: [{sepsis3: true}]
outcome: {derived: death, horizon_days: 365}
markers: [sofa, lactate, creatinine, urea, platelets, leukocytes, bicarbonate, map, heart_rate, resp_rate]
covariates: [age, sex]
