"""Similarities between link profiles."""

from cdabench.similarity.profiles import cosine, functional, gip, integrate, jaccard

__all__ = ["cosine", "functional", "gip", "integrate", "jaccard"]
