"""Any divergence after a composition of mechanisms, by dominating pairs.

A pair of distributions *dominates* another that is a post-processing of it. No divergence here
rises under post-processing, so each is largest on a dominating pair. A guarantee such as LDP names
a pair that dominates any two rows of its mechanism, and then any two of its outputs: each E_gamma
is jointly convex, and by Blackwell's theorem these decide domination.

Two rows of joint(M, N), or of product(M, N), are products of two rows of M and two of N. Apply the
two post-processings side by side, and the product of the dominating pairs dominates them. If N is
chosen after the first output, apply first that of M, and then the one that belongs to the N chosen.
So the bound covers adaptive choices too. A cascade is dominated by the pair of either stage.

Conversely the pairs are mechanisms on two inputs that have the guarantees, so they attain it.

A product's largest likelihood ratio R, among the letters that both sides produce, is the product of
the factors'. Each such letter has (p - gamma q)_+ <= p (1 - gamma/R)_+. That bound needs no
letters, so it serves for any number of copies, and from gamma = R on it is exact.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice, product
from math import prod
from typing import NamedTuple

from flint import fmpq

from verify.arithmetic import INF, Number, Symbolic, log, minimum, power
from verify.errors import TooLarge
from verify.language.products import joined, measure_between_rows, of_pair, pair_of
from verify.language.syntax import ONE, ROWS, ZERO, Node, apply
from verify.model.operations import copies
from verify.privacy.guarantee import BetweenAllRows, BetweenNeighbours, Dominated
from verify.reductions.facts import Facts
from verify.reductions.reduction import Maximise, Reduction, Value, is_symbolic

LEMMAS = {
    "dominating-pairs": "Any two rows of an (eps, delta)-LDP mechanism are a post-processing of "
    "the quaternary pair, (delta, e^eps*l, l, 0) and its reverse, where l = (1 - delta)/(e^eps + "
    "1). So any two outputs of a composition are a post-processing of the product of those pairs, "
    "even if each mechanism is chosen after the earlier outputs, and no divergence between them "
    "exceeds that of the product."
}
_MAX_CHOICES = 4  # among the guarantees, where a mechanism has several
_MAX_SYMBOLIC_LETTERS = 8


class Part(NamedTuple):
    """A mechanism, one of its guarantees, and how many times it is used."""

    mechanism: Node
    guarantee: Dominated
    times: Node = ONE

    def repeated(self, n: Node) -> "Part":
        return self._replace(times=n if self.times == ONE else apply("*", self.times, n))


Choice = tuple[Part, ...]  # the product of their pairs dominates


def _combined(node: Node, choices: list[list[Choice]]) -> Iterator[Choice]:
    if node.op.endswith("copies"):
        yield from (tuple(part.repeated(node.args[1]) for part in found) for found in choices[0])
    else:
        yield from (first + second for first, second in product(*choices))


def _of_mechanism(mechanism: Node, facts: Facts) -> list[Choice]:
    found: list[Choice] = [(Part(mechanism, g),) for g in facts.of(Dominated, mechanism)]
    if mechanism.op == "@" or mechanism.op.startswith(("joint", "product")):
        inner = [_of_mechanism(part, facts) for part in mechanism.args if part.kind]
        found += inner[0] + inner[1] if mechanism.op == "@" else _combined(mechanism, inner)
    return found[:_MAX_CHOICES]


def _of_neighbours(mechanism: Node, graph: Node | None, facts: Facts) -> list[Choice]:
    """Two neighbours are all the inputs of a mechanism that is LDP."""
    own = (g for g in facts.of(BetweenNeighbours, mechanism) if g.graph == graph)
    found: list[Choice] = [(Part(mechanism, BetweenAllRows(g.a, g.delta)),) for g in own]
    if mechanism.op.startswith("joint"):
        inner = [_of_neighbours(part, graph, facts) for part in mechanism.args if part.kind]
        found += _combined(mechanism, inner)
    elif mechanism.op == "@":
        found += _of_neighbours(mechanism.args[0], graph, facts)
    return list(dict.fromkeys(found + _of_mechanism(mechanism, facts)))[:_MAX_CHOICES]


def _of_distributions(first: Node, second: Node, facts: Facts) -> list[Choice]:
    op = first.op if first.op == second.op else None
    if op not in ("@", "product", "product of copies"):
        return []
    if op != "product" and first.args[1] != second.args[1]:
        return []
    parts = zip(first.args[: 1 + (op == "product")], second.args, strict=False)
    inner = [_of_distributions(x, y, facts) for x, y in parts]
    found = _of_mechanism(first.args[1], facts) + inner[0] if op == "@" else _combined(first, inner)
    return list(islice(found, _MAX_CHOICES))


@lru_cache(maxsize=64)
def choices(target: Node, facts: Facts) -> list[Choice]:
    if pair := pair_of(target):
        return _of_distributions(pair[0], pair[1], facts)
    if target.op == "eta_neighbours":
        return _of_neighbours(target.args[1], (*target.args, None)[2], facts)
    return _of_mechanism(target.args[-1], facts) if measure_between_rows(target) else []


def _measure(target: Node) -> Node:
    if target.op == "eta_neighbours":
        return apply("E", target.args[0], *ROWS)
    return measure_between_rows(target) or target


def _by_largest_ratio(divergence: Node, choice: Choice, value: Value) -> tuple[Number, bool]:
    """A bound on a hockey-stick or a max divergence, and whether it is exact."""
    if divergence.op not in ("E", "TV", "Dmax"):
        return INF, False
    ratio = matched = fmpq(1)
    for _, guarantee, times in choice:
        own_ratio, unmatched = guarantee.at(value).extremes()
        ratio *= power(own_ratio, value(times))
        matched *= power(1 - unmatched, value(times))
    if divergence.op == "Dmax":
        spare = value((*divergence.args, ZERO)[2]) - (1 - matched)
        return (INF, True) if spare < 0 else (log(ratio), bool(spare == 0 and matched > 0))
    gamma = value(divergence.args[0] if divergence.op == "E" else ONE)
    return (1 - matched, True) if gamma >= ratio else (1 - matched * gamma / ratio, False)


def _on_product(divergence: Node, choice: Choice, facts: Facts, value: Value) -> Number:
    """Each pair is its own reverse, so the order of the divergence's arguments does not matter."""
    bound, is_exact = _by_largest_ratio(divergence, choice, value)
    counts = [value(part.times) for part in choice]
    if is_exact or any(isinstance(n, Symbolic) for n in counts):
        return bound
    if is_symbolic(facts, value) and prod(n + 1 for n in counts) > _MAX_SYMBOLIC_LETTERS:
        return bound
    pairs = [part.guarantee.at(value).dominating_rows() for part in choice]
    with suppress(TooLarge):
        return of_pair(divergence, list(zip(pairs, map(copies, counts), strict=True)), value)
    return bound


def _bound(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
    def by(choice: Choice) -> Number:
        return joined(_measure(target), lambda found: _on_product(found, choice, facts, value))

    return minimum(*map(by, choices(target, facts)))


def _applies(target: Node, facts: Facts) -> bool:
    return bool(choices(target, facts))


def _is_exact(target: Node, facts: Facts) -> bool:
    """Each named mechanism has one guarantee and nothing else, and the letters are all counted."""
    choice, *others = choices(target, facts)
    if others or facts.cascade or facts.lower or facts.compound or facts.objects or facts.outputs:
        return False
    is_plain = all(x.op == "object" and n.op == "number" for x, _, n in choice)
    return (
        is_plain
        and prod(part.times.value + 1 for part in choice) <= _MAX_SYMBOLIC_LETTERS
        and len(facts.upper) == len({part.mechanism for part in choice})
        and measure_between_rows(target) is not None
        and "@" not in target.text
    )


COMPOSITION = Reduction("composition", LEMMAS, _applies, _bound, _is_exact, has_programs=False)
