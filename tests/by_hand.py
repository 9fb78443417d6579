"""The definitions again, in plain Fractions and over all events, sharing no code with verify."""

from fractions import Fraction
from itertools import product


def read(witness):
    """K, P and Q of a JSON witness."""
    matrix = [[Fraction(x) for x in row] for row in witness.get("K", [])]
    return matrix, *([Fraction(x) for x in witness.get(name, [])] for name in "PQ")


def push(p, matrix):
    return [
        sum(w * row[y] for w, row in zip(p, matrix, strict=True)) for y in range(len(matrix[0]))
    ]


def hockey_stick(gamma, p, q):
    events = product([False, True], repeat=len(p))
    return max(
        sum(x - gamma * y for x, y, inside in zip(p, q, event, strict=True) if inside)
        for event in events
    )


def least_delta(a, matrix):
    return max(hockey_stick(a, p, q) for p in matrix for q in matrix)


def pml_ratio(c, matrix):
    """Over the vertices of the set of priors."""
    n = len(matrix)
    priors = [[c + (1 - n * c) * (x == heavy) for x in range(n)] for heavy in range(n)]
    return max(
        row[y] / mass
        for prior in priors
        for y, mass in enumerate(push(prior, matrix))
        for row in matrix
        if mass
    )


def theorem_1(a, delta, gamma, t):
    return max(((a + 2 * delta - 1) * t - (gamma - 1) * (1 - delta)) / (a + 1), delta * t)
