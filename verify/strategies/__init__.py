"""Hypothesis strategies that are exact and private by construction, with no filtering.

They favour extreme points, where bounds are tight, and shrink to small examples. Each argument is
a value or a strategy for one. Probabilities are Fractions.
"""

from verify.strategies.cases import LdpCase, ldp_cases
from verify.strategies.channels import ldp_mechanisms, pml_mechanisms
from verify.strategies.classes import mechanisms
from verify.strategies.parameters import (
    deltas,
    epsilons,
    floors,
    gammas,
    log_epsilons,
    probabilities,
    sizes,
)
from verify.strategies.vectors import distributions, pairs

__all__ = [
    "LdpCase",
    "deltas",
    "distributions",
    "epsilons",
    "floors",
    "gammas",
    "ldp_cases",
    "ldp_mechanisms",
    "log_epsilons",
    "mechanisms",
    "pairs",
    "pml_mechanisms",
    "probabilities",
    "sizes",
]
