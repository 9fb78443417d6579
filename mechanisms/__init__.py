"""Named mechanisms with exact entries, built on verify's public names as a user's would be.

eps may be a number or a formula. "log(6)" gives e^eps = 6 exactly. Where e^eps is irrational, a
rational just below it is used, so that the mechanism is never less private than it claims.
"""

from mechanisms.ldp import bsc, quaternary, randomized_response, z_channel
from mechanisms.pml import pml_extremal, pml_two_level

__all__ = [
    "bsc",
    "pml_extremal",
    "pml_two_level",
    "quaternary",
    "randomized_response",
    "z_channel",
]
