"""The work itself, as plain functions: reading a study, landing its files, fitting and evaluating."""
