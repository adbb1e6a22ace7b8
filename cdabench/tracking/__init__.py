"""Mirroring records to MLflow. The records stay the truth; MLflow may be down."""
