# The tables and figures of the admission-stage paper, in its order and under its numbers, on the synthetic demo.
# The numbers are the demo's and not the paper's. Its Table 1 crosses the outcome with the split, which is two tables here.
#
#   sepsimart demo admission --out admission-demo
#   sepsimart report admission-paper.docx --outline examples/papers/admission.yml --internal --out admission-demo
#   sepsimart figures admission-figures --outline examples/papers/admission.yml --internal --out admission-demo
Figure 1: Selection of the cohort
Table 1A: Characteristics by outcome
Table 1B: Characteristics by split
Table 2: Tuning
Table 3A:
  title: Performance
  choose: &with_markers
    Scores to draw: ["marker:crp", "marker:procalcitonin", "marker:nlr", "marker:lactate"]
Table 3B: {title: At the alert threshold, choose: *with_markers}
Figure 2: ROC curves
Figure 3: Calibration
Figure 4: Decision curves
Figure 5: Importance in Explainable Boosting Machine
Figure 6: Effect of each predictor
Figure 7: Importance in LightGBM
Figure 8: Contributions stay by stay (SHAP beeswarm)
Figure 9: Contribution by value (dependence)
# The paper's supplement has more variants. For those, switch `models.sensitivity` on in the demo's study file.
Table S1: DeLong's tests against the variants
