# Telling sepsis from SIRS without infection, at admission to intensive care. The definitions predate Sepsis-3.
# Gucyetmez and Atalan, PLoS ONE 2016;11:e0148699. README.md says how to get the data.
name: Sepsis or SIRS at ICU admission

stays:
  path: data/gucyetmez/sepsis_sirs.csv  # it has no ids, so the rows are numbered

outcome:
  name: sepsis
  column: Group
  positive: [1]
  negative: [0]

markers:  # the file states no units; these are inferred from the values
  crp: {column: CRP, unit: mg/dL}
  leukocytes: {column: WBCC, unit: 10^9/L}
  lymphocytes: {column: LymC, unit: 10^9/L}
  neutrophils: {column: NeuC, unit: 10^9/L}
  nlr: {column: NLCR}
  platelets: {column: PLTC, unit: 10^9/L}

covariates:
  age: {column: Age}
  sex: {column: sex_woman, type: category}

comparators:
  apache_ii: {column: APACHE II, direction: high_is_bad}
  sofa_score: {column: SOFA, direction: high_is_bad}

analyses: [models]
models:
  biomarker_only: [crp, lymphocytes, platelets]
