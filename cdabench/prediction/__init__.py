"""Ranking unknown pairs for the lab, with a model that has seen every known link."""
