"""A study's folder and its published warehouse, as readers see them."""
