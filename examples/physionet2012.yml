# General intensive care, as the challenge published it: a file of readings per stay, and a file of outcomes.
# Silva et al., Comput Cardiol 2012;39:245. README.md says how to get the data.
name: PhysioNet Challenge 2012, set A

stays:
  path: data/physionet2012/Outcomes-a.txt
  id: RecordID
  missing: [-1]

measurements:
  path: data/physionet2012/set-a/{RecordID}.txt  # the id is the file's name
  id: RecordID
  code: Parameter
  value: Value
  hours: Time
  missing: [-1]

outcome:
  name: death in hospital
  column: In-hospital_death
  positive: [1]
  negative: [0]

markers:
  bicarbonate: {codes: [HCO3]}
  creatinine: {codes: [Creatinine], unit: mg/dL}
  gcs: {codes: [GCS]}
  glucose: {codes: [Glucose], unit: mg/dL}
  heart_rate: {codes: [HR]}
  lactate: {codes: [Lactate], unit: mmol/L}
  leukocytes: {codes: [WBC], unit: 10^9/L}
  map: {codes: [MAP, NIMAP]}  # invasive or not
  platelets: {codes: [Platelets], unit: 10^9/L}
  sodium: {codes: [Na]}
  temperature: {codes: [Temp], unit: C}
  urea: {codes: [BUN], unit: mg/dL BUN}
  pf_ratio: {derived: true}
  pao2: {codes: [PaO2], unit: mmHg, panel: false}
  fio2: {codes: [FiO2], unit: fraction, panel: false}

covariates:
  age: {codes: [Age]}
  sex: {codes: [Gender], type: category}

comparators:
  saps_i: {column: SAPS-I, direction: high_is_bad}
  sofa_score: {column: SOFA, direction: high_is_bad}
