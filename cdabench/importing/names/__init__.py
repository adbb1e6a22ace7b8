"""Deciding which circRNA a name means, and what its host gene is."""
