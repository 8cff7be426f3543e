"""The two gates: what is checked before anything is fitted, and before anything is published."""
