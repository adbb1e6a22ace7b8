"""Ranking unknown pairs for the lab."""
