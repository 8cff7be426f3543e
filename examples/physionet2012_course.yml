# The risk of death at each of the first 48 hours, from every reading so far. The files are those of physionet2012.yml.
# Silva et al., Comput Cardiol 2012;39:245. README.md says how to get the data.
name: PhysioNet Challenge 2012, set A, hour by hour

stays:
  path: data/physionet2012/Outcomes-a.txt
  id: RecordID
  missing: [-1]

measurements:
  path: data/physionet2012/set-a/{RecordID}.txt
  id: RecordID
  code: Parameter
  value: Value
  hours: Time
  missing: [-1]
  window_hours: [0, 48]
  count_repeats: true  # two equal volumes of urine at one time are both added

outcome:
  name: death in hospital
  column: In-hospital_death
  positive: [1]
  negative: [0]

markers:
  albumin: {codes: [Albumin], unit: g/dL}
  alp: {codes: [ALP], unit: U/L}
  bicarbonate: {codes: [HCO3]}
  bilirubin: {codes: [Bilirubin], unit: mg/dL}
  creatinine: {codes: [Creatinine], unit: mg/dL}
  fio2: {codes: [FiO2], unit: fraction}
  gcs: {codes: [GCS]}
  glucose: {codes: [Glucose], unit: mg/dL}
  heart_rate: {codes: [HR]}
  lactate: {codes: [Lactate], unit: mmol/L}
  leukocytes: {codes: [WBC], unit: 10^9/L}
  map: {codes: [MAP, NIMAP]}
  paco2: {codes: [PaCO2], unit: mmHg}
  pao2: {codes: [PaO2], unit: mmHg}
  ph: {codes: [pH]}
  platelets: {codes: [Platelets], unit: 10^9/L}
  resp_rate: {codes: [RespRate]}
  sbp: {codes: [SysABP, NISysABP]}
  sodium: {codes: [Na]}
  temperature: {codes: [Temp], unit: C}
  urea: {codes: [BUN], unit: mg/dL BUN}
  urine_output: {codes: [Urine], unit: mL}

covariates:
  age: {codes: [Age]}
  icu_type: {codes: [ICUType], type: category}
  sex: {codes: [Gender], type: category}

comparators:
  saps_i: {column: SAPS-I, direction: high_is_bad}
  sofa_score: {column: SOFA, direction: high_is_bad}

analyses: [course]
