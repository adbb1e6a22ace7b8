"""Metrics: everything that one score matrix says about one fold."""
