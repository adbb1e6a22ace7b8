"""The contract of a model, the view that it sees, and the registry of installed models."""
