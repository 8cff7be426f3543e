# The sepsis group of SUPPORT, in US units. The file is R's: each row begins with a name that the header lacks.
# Knaus et al., Ann Intern Med 1995;122:191. README.md says how to get the data, and how to credit it.
name: SUPPORT sepsis group

stays:
  path: data/support2/support2.csv
  id: row.names
  keep:
    dzgroup: [ARF/MOSF w/Sepsis]

outcome:
  name: death by day 90
  column: death
  positive: [1]
  negative: [0]
  days: d.time
  horizon_days: 90

markers:
  albumin: {column: alb, unit: g/dL}
  bilirubin: {column: bili, unit: mg/dL}
  coma_score: {column: scoma, direction: high_is_bad, range: [0, 100]}
  creatinine: {column: crea, unit: mg/dL}
  glucose: {column: glucose, unit: mg/dL}
  leukocytes: {column: wblc, unit: 10^9/L}
  pf_ratio: {column: pafi, unit: mmHg}
  ph: {column: ph}
  sodium: {column: sod}
  temperature: {column: temp, unit: C}
  urea: {column: bun, unit: mg/dL BUN}
  # Zeros in these three are set aside as implausible. `sepsimart check` shows how many of those patients died;
  # to keep them, add a range such as `range: [0, 250]`.
  map: {column: meanbp}
  heart_rate: {column: hrt}
  resp_rate: {column: resp}

covariates:
  age: {column: age}
  sex: {column: sex, type: category}

comparators:
  aps: {column: aps, direction: high_is_bad}
  support_score: {column: sps, direction: high_is_bad}
