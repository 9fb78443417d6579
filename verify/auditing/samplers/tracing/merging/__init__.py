"""Rewrite a function so that the two sides of a random `if` merge, and redraws are seen."""
