"""Models that run outside Python: folds go out as CSV files, and scores come back."""
