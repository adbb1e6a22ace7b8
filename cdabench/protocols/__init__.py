"""Protocols: the ways of splitting a dataset into folds."""
