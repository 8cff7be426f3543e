"""One evaluation for every scorer: discrimination, calibration, decisions and comparisons."""
