"""Mechanisms given as Python functions: sampled as black boxes, or traced into a matrix."""
