"""Inputs of any name: reading them, placing them in a dataset, and screening them for leaks."""
