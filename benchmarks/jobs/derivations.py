"""Closed forms with their proofs, beside listing every vertex of the same program in SymPy.

The peer starts from the reduced program, and yields candidates with no regions and no proof. Both
sides are compared by their value at one point. Each call repeats one question, so both keep their
caches: ours has the parsed text, the arithmetic of polynomials and z3's answers. The second job of
each kind also describes the pieces, with their regions and mechanisms, as `verify derive` does. The
third empties the caches of answers on both sides before each call, as for a new question.
"""

from functools import partial
from itertools import combinations

import sympy
from sympy.core.cache import clear_cache
from sympy.polys.matrices import DomainMatrix

import verify
from benchmarks.harness import Job
from verify.arithmetic.rational_function import recall
from verify.checker.symbolic import signs, smt

M, m, p, q, mean = sympy.symbols("M m p q mean")
a, delta, gamma, t, c, inputs = sympy.symbols("a delta gamma t c inputs")
SIDES = [(M, m, p, q, mean), (1 - m, 1 - M, 1 - p, 1 - q, 1 - mean)]
RANGES = [M - 1, -m]
LDP = [top - a * low - delta for top, low, *_ in SIDES]
LIMIT = [x - low - gamma * (y - low) - t * (top - low) for top, low, x, y, _ in SIDES]
BETWEEN = [p - M, q - M, m - p, m - q]
PML = [top - a * (c * inputs * x + (1 - c * inputs) * low) for top, low, _, _, x in SIDES]
MEAN = [top + (inputs - 1) * low - inputs * x for top, low, _, _, x in SIDES]
POINT = {a: 3, delta: "1/10", gamma: "3/2", t: "3/5", c: "1/20", inputs: 5}
POINT = {name: sympy.Rational(value) for name, value in POINT.items()}


def derived(objective, given, with_pieces):
    found = verify.derive(objective, given)
    assert not with_pieces or found.pieces
    assert (found.verdict, found.tight) == ("proved", True)
    return float(found.sympy.subs({"eps": sympy.log(POINT[a])}).subs(POINT))


def every_vertex(objective, constraints, variables):
    best = 0
    for active in combinations(RANGES + constraints, len(variables)):
        left, right = sympy.linear_eq_to_matrix(active, variables)
        reduced, pivots = DomainMatrix.from_Matrix(left.row_join(right)).to_field().rref()
        if pivots == tuple(range(len(variables))):
            vertex = dict(zip(variables, reduced.to_Matrix()[:, -1].subs(POINT), strict=True))
            if all(row.subs(POINT | vertex) <= 0 for row in RANGES + constraints):
                best = max(best, objective.subs(POINT | vertex))
    return float(best)


def afresh(work):
    for remembered in (smt._answers, smt._recent, signs._remembered):
        remembered.clear()
    smt._parsed.cache_clear()
    recall.cache_clear()
    clear_cache()
    return work()


def jobs(rng):
    ldp, limit = "ldp(eps, delta)", "E(gamma, P, Q) <= t"
    cases = [
        (
            "Theorem 1",
            "E(gamma, KP, KQ)",
            [ldp, limit],
            p - gamma * q,
            LDP + LIMIT + BETWEEN,
            [M, m, p, q],
        ),
        ("Proposition 2", "eta(gamma, K)", [ldp], M - gamma * m, LDP, [M, m]),
        ("the PML formula", "eta_TV(K)", ["pml(eps, c)"], M - m, PML + MEAN, [M, m, mean]),
    ]
    peer = "SymPy, vertices only, no proof"
    for name, objective, given, *program in cases:
        ours, theirs = partial(derived, objective, given, False), partial(every_vertex, *program)
        yield Job(f"Derive {name}", peer, ours, theirs)
        described = partial(derived, objective, given, True)
        yield Job(f"Derive {name}, with its pieces", peer, described, theirs)
        yield Job(f"Derive {name}, afresh", peer, partial(afresh, ours), partial(afresh, theirs))
