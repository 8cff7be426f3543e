"""One HTML file, from the shareable form of the published tables alone."""
