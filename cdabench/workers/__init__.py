"""Running a fit in a fresh process, here or on a cluster, and noting what it used."""
