"""Statistics: intervals, paired tests, and ranks across datasets."""
