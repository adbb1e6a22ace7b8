"""From what a file says to a dataset in canonical order."""
