"""Instances in the roles of a view."""

from collections.abc import Sequence

from verify.language.syntax import K, P, Q
from verify.model.divergences import Matrix, Vector
from verify.model.instance import Instance
from verify.reductions.facts import Facts
from verify.reductions.input_pairs import Pair, known_inputs
from verify.reductions.reduction import Value


def in_roles(
    rows: Matrix | None = None,
    p: Vector | None = None,
    q: Vector | None = None,
    counts: Sequence[int] | None = None,
) -> Instance:
    objects = {K.text: rows, P.text: p, Q.text: q}
    return Instance({role: x for role, x in objects.items() if x is not None}, counts=counts)


def on_pair(pair: Pair, rows: Matrix, facts: Facts, value: Value) -> Instance:
    """Under floors, the inputs beyond the pair's letters share the letter with most to spare."""
    counts = [int(n) for n in pair.counts or [1] * len(pair.p)]
    inputs = known_inputs(facts, value) or 2
    if facts.floors or len(counts) == 1:
        roomiest = max(range(len(counts)), key=lambda x: min(pair.p[x], pair.q[x]))
        counts[roomiest] += max(inputs - sum(counts), 0)
    p, q = (tuple(m / n for m, n in zip(masses, counts, strict=True)) for masses in pair[:2])
    return in_roles(rows, p, q, tuple(counts) if max(counts) > 1 else None)
