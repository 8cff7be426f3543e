"""How far the index and its taxonomy depend on missing values and on choices of method."""
