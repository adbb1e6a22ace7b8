"""``diagnose``: why a run scores what it does."""
