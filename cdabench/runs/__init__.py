"""Runs: fitting models on folds in worker processes, and keeping their records."""
