# Adults admitted with sepsis in Blantyre, Malawi, some of them lost to follow-up.
# Lewis et al., Clin Infect Dis, doi:10.1093/cid/ciab710. README.md says how to get the data.
name: Blantyre sepsis cohort

stays:
  path: data/blantyre/BTparticipants.csv
  id: pid
  missing: [999]

outcome:
  name: death by day 90
  column: died
  positive: [1]
  negative: [0]
  days: t
  horizon_days: 90

markers:
  # At the bedside
  gcs: {column: gcs}
  heart_rate: {column: t0hr}
  resp_rate: {column: t0rr}
  spo2: {column: t0spo2}
  temperature: {column: screentemp, unit: C}
  map: {derived: true}
  sbp: {column: t0sbp, panel: false}
  dbp: {column: t0dbp, panel: false}
  # From the laboratory
  bicarbonate: {column: co2}
  creatinine: {column: creatinine, unit: umol/L}
  haemoglobin: {column: haemoglobin, unit: g/dL}
  lactate: {column: lactate, unit: mmol/L}
  leukocytes: {column: wcc, unit: 10^9/L}
  platelets: {column: platelets, unit: 10^9/L}
  potassium: {column: potassium}
  sodium: {column: sodium}
  urea: {column: urea, unit: mmol/L}

covariates:
  age: {column: calc_age}
  sex: {column: ptsex, type: category}
