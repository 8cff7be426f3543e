"""The Biological Energy Index."""
