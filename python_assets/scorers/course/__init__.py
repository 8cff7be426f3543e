"""The course score: the risk at each hour, from every reading before it, as a sum of named terms."""
