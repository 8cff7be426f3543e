"""The outcome by stratum of the Biological Energy Index."""
