"""The baseline classifiers, signatures and ablation sets."""
