"""The audit: what a model scores when the benchmark is done wrong, on purpose."""
