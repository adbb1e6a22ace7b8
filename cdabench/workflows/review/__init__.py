"""``review``: judging a claim from its data alone."""
