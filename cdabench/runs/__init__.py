"""Runs: fitting models on folds, each fit in its own process, and recording the results."""
