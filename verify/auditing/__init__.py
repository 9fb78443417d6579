"""Test a claim of privacy against one mechanism: a matrix, a file or a sampler."""
