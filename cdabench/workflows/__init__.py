"""What the public functions do, from names to results."""
