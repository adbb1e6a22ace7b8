"""Datasets: the registry, the readers of users' files, and side inputs."""
