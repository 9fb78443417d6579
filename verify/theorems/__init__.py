"""The catalogue: statements as data, one file for each paper, in the format of a user's own."""
