"""Follow a function through all its random choices, and add up their probabilities."""
