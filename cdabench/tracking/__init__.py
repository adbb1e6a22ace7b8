"""Copying records to MLflow. The records are the original, so a failure here loses no result."""
