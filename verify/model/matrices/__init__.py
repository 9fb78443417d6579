"""Maxima over the rows of a large matrix. Floats with a proven error bound narrow them down."""
