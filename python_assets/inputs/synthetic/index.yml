# A synthetic cohort: no real patient is in it. Copy this file as the start of your own study.
name: synthetic index demo

stays:
  path: synthetic_stays.csv  # relative to this file
  id: stay

outcome:
  name: death within 90 days
  column: status
  positive: [dead]
  negative: [alive]
  days: days  # to death or to last contact
  horizon_days: 90

# Each key is a marker of the catalogue, and `unit` is the one that the file uses.
markers:
  sofa: {column: sofa}
  lactate: {column: lactate, unit: mmol/L}
  ptx3: {column: ptx3, unit: ng/mL}
  urea: {column: urea, unit: mmol/L}
  il10: {column: il10, unit: pg/mL}
  il8: {column: il8, unit: pg/mL}
  gcs: {column: gcs}
  sil1r2: {column: sil1r2, unit: ng/mL}
  map: {column: map}
  pf_ratio: {column: pf_ratio, unit: mmHg}
  d_dimer: {column: d_dimer, unit: ng/mL FEU}
  il6: {column: il6, unit: pg/mL}
  crp: {column: crp, unit: mg/L}
  il18: {column: il18, unit: pg/mL}
  il1ra: {column: il1ra, unit: pg/mL}
  tnf_alpha: {column: tnf_alpha, unit: pg/mL}
  platelets: {column: platelets, unit: 10^9/L}

covariates:
  age: {column: age}
  sex: {column: sex, type: category}
  septic_shock: {column: septic_shock, type: category}
  malignancy: {column: malignancy, type: category}

subgroups: [sex, septic_shock]

analyses: [index, survival, robustness, baselines, kinetics]

baselines:
  trees: 100  # for a quick demo; the default is the paper's 500
  signatures:
    golden_hour: [urea, il10, sil1r2, ptx3, sofa]
    golden_hour_without_sofa: [urea, il10, sil1r2, ptx3]
  # The paper lists the members of labs_and_cytokines and clinical; the others follow its descriptions.
  ablations:
    labs_and_cytokines: [urea, sofa, gcs, ptx3, sil1r2, il10, il8, il6]
    clinical: [sofa, gcs, map, pf_ratio]
    cytokines: [ptx3, sil1r2, il6, il8, il10, il18, il1ra, tnf_alpha]
    comorbidities: [age, septic_shock, malignancy]
    broadest:
      [sofa, ptx3, urea, il10, il8, gcs, sil1r2, map, pf_ratio, il6, crp, il18, il1ra, tnf_alpha, platelets,
       age, septic_shock, malignancy]
  pairs:
    - [sil1r2, il18]
  cut_points:
    gcs: [12, 14]  # up to 12, 13 to 14, and 15

kinetics:
  day: 5
  columns:
    ptx3: ptx3_day5
    sil1r2: sil1r2_day5
    il6: il6_day5
    il8: il8_day5
    il10: il10_day5
    il18: il18_day5
