"""Models that are not installed: a Python file, or any program that reads a fold's folder."""
