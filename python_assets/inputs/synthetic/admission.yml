# A synthetic cohort: no real patient is in it. Copy this file as the start of your own study.
name: synthetic admission demo

stays:
  path: synthetic_stays.csv  # relative to this file
  id: stay_id

outcome:
  name: Sepsis-3
  column: sepsis_3
  positive: [1]
  negative: [0]

# SOFA defines this outcome, so it is no predictor.
markers:
  sbp: {column: sbp}
  resp_rate: {column: resp_rate}
  spo2: {column: spo2}
  heart_rate: {column: heart_rate}
  temperature: {column: temperature, unit: C}
  haemoglobin: {column: haemoglobin, unit: g/L}
  leukocytes: {column: leukocytes, unit: 10^9/L}
  crp: {column: crp, unit: mg/L}
  procalcitonin: {column: procalcitonin, unit: ng/mL}
  nlr: {column: nlr}
  lactate: {column: lactate, unit: mmol/L}

covariates:
  age: {column: age}
  sex: {column: sex, type: category}

subgroups: [sex]

analyses: [models]

validation:
  holdout: 0.3  # or {column: site, values: [B]}, or {after: 2024-01-01}

models:
  biomarker_only: [procalcitonin, lactate, nlr]
  biomarker_added: [crp]
  # sensitivity: [all_predictors, imputations]  # fits the learners six more times
