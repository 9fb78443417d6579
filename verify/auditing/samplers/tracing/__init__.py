"""Run a function through every branch of its `rng`, and add up the exact probabilities."""
