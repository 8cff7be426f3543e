# The analyses of the Biological Energy Index paper, for someone who holds its cohort
# (Davoudian et al. 2022, Zenodo record 7612571).
#
# This study has never been run on that cohort. The paper does not give its file's name, columns, codes or units, so
# every word in CAPITALS is a placeholder, and every `unit` is a guess: check each against your copy. Then:
#
#   sepsimart run examples/index-paper.yml
#
# sample_accounting should show 135 stays, 105 of them with an outcome, and 36 deaths. Expect cross-validated figures
# near the paper's and not equal to them: the same seed draws other folds here, which matters with 105 patients.
name: index-paper

stays:
  path: COHORT.xlsx
  id: PATIENT_ID
  # If your file also has the patients without sepsis, keep only the 135 with sepsis or septic shock:
  # keep: {GROUP: [SEPSIS, SEPTIC_SHOCK]}

outcome:
  name: death within 90 days
  column: DEAD_AT_90_DAYS # leave it blank for the 30 patients whose vital status is unknown
  positive: [1]
  negative: [0]
  days: DAYS_TO_DEATH_OR_LAST_CONTACT # a survivor needs 90 or more, or counts as censored
  horizon_days: 90

# The 17 markers, on day 0. The catalogue's directions are the paper's. The index takes log10(x + 1) in the
# catalogue's unit, so it differs a little from the paper's for a marker that the paper kept in another unit.
markers:
  sofa: {column: SOFA}
  gcs: {column: GCS}
  map: {column: MAP}
  pf_ratio: {column: PAO2_FIO2, unit: mmHg}
  lactate: {column: LACTATE, unit: mmol/L}
  urea: {column: UREA, unit: mg/dL urea} # or mg/dL BUN, or mmol/L
  platelets: {column: PLATELETS, unit: 10^9/L}
  d_dimer: {column: D_DIMER, unit: ng/mL FEU}
  crp: {column: CRP, unit: mg/dL}
  ptx3: {column: PTX3, unit: ng/mL}
  sil1r2: {column: SIL1R2, unit: ng/mL}
  il6: {column: IL6, unit: pg/mL}
  il8: {column: IL8, unit: pg/mL}
  il10: {column: IL10, unit: pg/mL}
  il18: {column: IL18, unit: pg/mL}
  il1ra: {column: IL1RA, unit: pg/mL}
  tnf_alpha: {column: TNF_ALPHA, unit: pg/mL}

covariates:
  age: {column: AGE}
  septic_shock: {column: SEPTIC_SHOCK, type: category}
  malignancy: {column: MALIGNANCY, type: category}

analyses: [index, survival, robustness, baselines, kinetics]

index:
  binning: quantile_edges # the paper's bins; the default, `rank`, is fairer to a tied marker such as GCS

validation: {folds: 5, bootstrap: 1000, seed: 42}

baselines:
  signatures:
    golden_hour: [urea, il10, sil1r2, ptx3, sofa]
    golden_hour_without_sofa: [urea, il10, sil1r2, ptx3]
    golden_hour_with_il8: [urea, il10, sil1r2, ptx3, sofa, il8]
  # The paper compares nine sets. Its text mentions five and lists the members of two; the rest are in its authors'
  # code. Add them from there, and the comorbidities under `covariates`.
  ablations:
    labs_and_cytokines: [urea, sofa, gcs, ptx3, sil1r2, il10, il8, il6] # as listed
    clinical: [sofa, gcs, map, pf_ratio] # as listed
    # A guess: the paper counts nine cytokines without saying which are in this set.
    cytokines: [ptx3, sil1r2, il6, il8, il10, il18, il1ra, tnf_alpha]
    # A guess: the paper's broadest set lacks two of the 17 markers. These lack the two that are most often missing.
    broadest: [sofa, gcs, map, pf_ratio, urea, platelets, crp, ptx3, sil1r2, il6, il8, il10, il18, il1ra, tnf_alpha,
               age, septic_shock, malignancy]
  pairs:
    - [sil1r2, il18]
  cut_points:
    gcs: [12, 14] # the bands are up to 12, 13 to 14, and 15

kinetics:
  day: 5
  columns: {ptx3: PTX3_DAY5, sil1r2: SIL1R2_DAY5, il8: IL8_DAY5, il18: IL18_DAY5}
