# A journal's own workbook, with two header rows and a legend. The units and codes are in its codebook.
# Yunus et al., PLoS ONE 2018;13:e0206527. README.md says how to get the data.
name: Yunus procalcitonin cohort

stays:
  path: data/yunus/journal.pone.0206527.s001.xlsx
  header_rows: 2
  last_row: 366
  id: ID

outcome:
  name: death in hospital
  column: Outcome
  positive: [2, 3]  # on the ward; in intensive care
  negative: [1, 4]

markers:
  bilirubin: {column: Bilirubin, unit: mg/dL}
  creatinine: {column: Creatinine, unit: mg/dL}
  gcs: {column: GCS}
  map: {column: MAP}
  platelets: {column: Platelets, unit: 10^3/uL}
  procalcitonin: {column: Initial PCT value}
  pf_ratio: {derived: true}
  pao2: {column: PaO2, unit: mmHg, panel: false}
  fio2: {column: FiO2, unit: "%", panel: false}

covariates:
  age: {column: Age}
  sex: {column: Sex, type: category}

comparators:
  sofa_score: {column: SOFA score, direction: high_is_bad}
