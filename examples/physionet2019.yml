# A file per stay, with a row per hour and a column per code. Laboratory values are sparse, so this uses vital signs.
# Reyna et al., Crit Care Med 2020;48:210. README.md says how to get the data.
name: PhysioNet Challenge 2019, hospital A

stays:
  path: data/physionet2019/stays.csv  # the challenge has no table of stays; physionet2019_stays.py makes one
  id: patient

measurements:
  path: data/physionet2019/training_setA/{patient}.psv
  id: patient
  hours: ICULOS
  window_hours: [0, 7]  # the file counts hours from 1

outcome:
  name: sepsis during the stay
  column: sepsis
  positive: [1]
  negative: [0]

markers:
  heart_rate: {codes: [HR]}
  map: {codes: [MAP]}
  resp_rate: {codes: [Resp]}
  sbp: {codes: [SBP]}
  spo2: {codes: [O2Sat]}
  temperature: {codes: [Temp], unit: C}

covariates:
  age: {codes: [Age]}
  sex: {codes: [Gender], type: category}
