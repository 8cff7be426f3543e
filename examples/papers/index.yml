# The tables and figures of the Biological Energy Index paper, in its order and under its numbers, on the synthetic
# demo. The numbers are the demo's and not the paper's. The paper's results begin with its Figure 2.
#
#   sepsimart demo index --out index-demo
#   sepsimart report index-paper.docx --outline examples/papers/index.yml --internal --out index-demo
#   sepsimart figures index-figures --outline examples/papers/index.yml --internal --out index-demo
Figure 2: Selection of the cohort
Table 1: Stays in each analysis
Figure 3A: Marker weights
Figure 3B: {title: ROC curves, choose: {Scores to draw: [bei, bei_equal, "marker:sofa"]}}
Figure 3C: Outcome by fifth of the index
Figure 4A: The index with and without each marker
Figure 4B: Outcome with and without each marker, in the highest fifth
Figure 5: The scores beside each single marker
Figure 6: Outcome by tipping marker
Table 2: The tipping taxonomy
Figure 7: Hazard ratios
Figure 8A: sIL-1R2 and IL-18
Figure 8B: Markers at baseline and on day 5
Figure 9: Outcome by band of Glasgow Coma Scale (points)
Figure 10A: By energy tier
Figure 10B: {title: By thirds of Pentraxin 3 (ng/mL), choose: {Divide the stays by: "marker:ptx3"}}
Figure 10C: {title: By thirds of sIL-1R2 (ng/mL), choose: {Divide the stays by: "marker:sil1r2"}}
Figure 11: The index beside classifiers, signatures and ablation sets
