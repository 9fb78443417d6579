"""Named mechanisms with exact entries, built on verify's public names as a user's would be.

eps may be a number or a formula. "log(6)" gives e^eps = 6 exactly. Where e^eps is irrational, a
rational just below it is used, so that the mechanism is never less private than it claims.
Inputs are 0 to k - 1, and `mechanism.sample(x, rng)` draws an output with a NumPy Generator.
"""

from mechanisms.bits import (
    count_mean_sketch,
    optimised_unary_encoding,
    rappor,
    symmetric_unary_encoding,
    unary_encoding,
)
from mechanisms.ldp import bsc, erasure, quaternary, randomized_response, z_channel
from mechanisms.pml import pml_extremal, pml_two_level
from mechanisms.scores import exponential, truncated_geometric
from mechanisms.subsets import hadamard_response, local_hashing, subset_selection

__all__ = [
    "bsc",
    "count_mean_sketch",
    "erasure",
    "exponential",
    "hadamard_response",
    "local_hashing",
    "optimised_unary_encoding",
    "pml_extremal",
    "pml_two_level",
    "quaternary",
    "randomized_response",
    "rappor",
    "subset_selection",
    "symmetric_unary_encoding",
    "truncated_geometric",
    "unary_encoding",
    "z_channel",
]
