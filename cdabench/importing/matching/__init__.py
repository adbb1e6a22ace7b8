"""Matching names and other datasets to a dataset, and extending it by what does not match."""
