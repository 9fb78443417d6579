"""One module for each topic, with a function `jobs(rng)` that yields its Jobs."""
