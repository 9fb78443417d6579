"""The mechanism whose unbiased estimates have the least variance, as in A-optimal design."""
