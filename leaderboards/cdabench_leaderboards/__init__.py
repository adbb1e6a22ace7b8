"""The suites that ship with cdabench, and the records of their runs."""
