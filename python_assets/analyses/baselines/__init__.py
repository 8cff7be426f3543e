"""Ordinary classifiers, named sets of markers, pairs and cut points, to set the index against."""
