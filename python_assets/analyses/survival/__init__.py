"""Time to the event: Kaplan-Meier curves, log-rank tests and Cox regression."""
