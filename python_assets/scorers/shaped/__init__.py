"""The shaped index: a learned curve per marker, added up to log-odds."""
