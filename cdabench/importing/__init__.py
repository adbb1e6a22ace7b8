"""Making datasets and inputs from files: reading, resolving names, cleaning and downloading."""
