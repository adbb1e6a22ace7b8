"""The model contract, the view that models see, and their conformance checks."""
