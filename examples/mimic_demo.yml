# Hospital admissions with a long table of laboratory results: item codes, timestamps and a unit column.
# With 15 deaths it shows how such tables are mapped, and supports no conclusion.
# Johnson et al., MIMIC-IV Clinical Database Demo 2.2, doi:10.13026/dp1f-ex47. README.md says how to get the data.
name: MIMIC-IV demo

stays:
  path: data/mimic_demo/admissions.csv.gz
  id: hadm_id
  patient: subject_id
  time_zero: admittime

measurements:
  path: data/mimic_demo/labevents.csv.gz
  id: hadm_id
  code: itemid  # d_labitems.csv.gz says what each is
  value: valuenum
  unit: valueuom
  time: charttime

outcome:
  name: death in hospital
  column: hospital_expire_flag
  positive: [1]
  negative: [0]
  event_date: deathtime
  last_contact: dischtime
  without_event: competing  # a patient who has left cannot die in hospital

markers:
  bicarbonate: {codes: [50882]}
  creatinine: {codes: [50912]}
  glucose: {codes: [50931]}
  haemoglobin: {codes: [51222]}
  lactate: {codes: [50813]}
  leukocytes: {codes: [51301]}
  platelets: {codes: [51265]}
  potassium: {codes: [50971]}
  sodium: {codes: [50983]}
  urea: {codes: [51006], unit: mg/dL BUN}  # the unit column says only mg/dL
