"""The privacy of one pass of projected noisy gradient descent."""
