"""Datasets as values: links, side inputs, snapshots and leak checks. Nothing here reads names."""
