"""An f-divergence, or a combination of them, as one letter's term phi(p, q).

Each phi is convex and homogeneous of degree 1, so splitting a letter never lowers the sum. That
is all that the reductions need of it.
"""

from functools import lru_cache, partial
from typing import NamedTuple

from verify.arithmetic import Number, exp, log, maximum, total
from verify.errors import Undecidable
from verify.language.evaluate import Scope
from verify.language.syntax import KP, KQ, ONE, Node, P, Q, apply, name
from verify.language.vocabulary import QUANTITIES
from verify.model.divergences import Term, kl_term
from verify.model.generator import Generator, is_convex
from verify.model.renyi import renyi_term
from verify.reductions.reduction import Value

INPUTS, OUTPUTS = (P, Q), (KP, KQ)


def compared(divergence: Node) -> tuple[Node, ...]:
    return divergence.args[:2] if divergence.op == "Dmax" else divergence.args[-2:]


def mixed_parts(x: Node) -> list[Node]:
    return [y for part in x.args[1::2] for y in mixed_parts(part)] if x.op == "mixture" else [x]


class Summand(NamedTuple):
    weight: Node
    divergence: Node


@lru_cache(maxsize=1024)
def summands(node: Node, pair: tuple[Node, Node] = OUTPUTS) -> tuple[Summand, ...]:
    """The node as a weighted sum of f-divergences between the pair, or nothing if it is not."""
    if node.op in QUANTITIES:
        fits = QUANTITIES[node.op].term and set(node.args[-2:]) == set(pair)
        return (Summand(ONE, node),) if fits else ()
    if node.op == "+":
        left, right = (summands(arg, pair) for arg in node.args)
        return left + right if left and right else ()
    orders = {"*": (node.args, node.args[::-1]), "/": (node.args,)}.get(node.op, ())
    for inner, scale in orders:
        if not scale.objects:
            return tuple(Summand(apply(node.op, w, scale), d) for w, d in summands(inner, pair))
    return ()


def is_divergence(node: Node, pair: tuple[Node, Node] = OUTPUTS) -> bool:
    """Whether `letter_term` takes the node: a sum of f-divergences, or one Renyi divergence."""
    return bool(summands(node, pair)) or (node.op == "Renyi" and set(node.args[1:]) == set(pair))


def is_whole_divergence(node: Node, pair: tuple[Node, Node] = OUTPUTS) -> bool:
    """Not a multiple of one divergence, nor one hockey stick, which have simpler routes."""
    is_whole = node.op in QUANTITIES or len(summands(node, pair)) > 1
    return is_divergence(node, pair) and is_whole and node.op not in ("TV", "E")


def is_rational(node: Node) -> bool:
    """Whether a divergence of the outputs has no logarithm or root, as symbolic programs need."""
    parts = [part for _, divergence in summands(node) for part in divergence.walk()]
    return bool(parts) and not any(part.op in ("KL", "JS", "H2", "log", "sqrt") for part in parts)


@lru_cache(maxsize=256)
def on_inputs(divergence: Node) -> Node:
    return divergence.substitute({KP.text: P, KQ.text: Q})


def generator(f: Node, value: Value) -> Generator:
    parameters = {n: value(name(n)) for n in f.names if n != "x"}
    return lambda x: Scope({**parameters, "x": x}, lift=float if isinstance(x, float) else None)(f)


def letter_term(node: Node, value: Value, pair: tuple[Node, Node] = OUTPUTS) -> Term:
    """phi(p, q), for masses p under pair[0] and q under pair[1].

    The node's value is `from_sum` of the sum over the letters. Raises Undecidable unless phi is
    certainly convex.
    """
    if node.op == "Renyi":
        return _ordered(_renyi_term(value(node.args[0])), node, pair)
    weighted = [(value(w), _term(d, value, pair)) for w, d in summands(node, pair)]
    if not weighted or not all(weight >= 0 for weight, _ in weighted):
        raise Undecidable(f"{node.text[:80]} is not a nonnegative sum of f-divergences")
    if node.op in QUANTITIES:
        return weighted[0][1]
    used = [(weight, term) for weight, term in weighted if weight != 0]
    return lambda p, q: total(_like(weight, p) * term(p, q) for weight, term in used)


def from_sum(node: Node, value: Value, letter_sum: Number) -> Number:
    """The node's value, which rises with the sum of its `letter_term`."""
    if node.op != "Renyi" or (alpha := value(node.args[0])) == 1:
        return letter_sum
    return log(maximum(letter_sum if alpha > 1 else -letter_sum, 0)) / (alpha - 1)


def to_sum(node: Node, value: Value, divergence: Number) -> Number:
    """The inverse of `from_sum`."""
    if node.op != "Renyi" or (alpha := value(node.args[0])) == 1:
        return divergence
    return exp((alpha - 1) * divergence) * (1 if alpha > 1 else -1)


def _like(number: Number, mass: Number) -> Number:
    return float(number) if isinstance(mass, float) else number


def _renyi_term(alpha: Number) -> Term:
    if alpha == 1:
        return kl_term
    sign = 1 if alpha > 1 else -1
    return lambda p, q: sign * renyi_term(alpha, p, q)


def _term(divergence: Node, value: Value, pair: tuple[Node, Node]) -> Term:
    term, leading = QUANTITIES[divergence.op].term, divergence.args[:-2]
    assert term
    if not leading:
        return _ordered(term, divergence, pair)
    if divergence.op != "Df":
        numbers = list(map(value, leading))
        return _ordered(lambda p, q: term(*(_like(x, p) for x in numbers), p, q), divergence, pair)
    if not is_convex(f := generator(leading[0], value)):
        raise Undecidable(f"{leading[0].text[:80]} is not certainly convex")
    return _ordered(partial(term, f), divergence, pair)


def _ordered(term: Term, divergence: Node, pair: tuple[Node, Node]) -> Term:
    return term if divergence.args[-2] == pair[0] else lambda p, q: term(q, p)
