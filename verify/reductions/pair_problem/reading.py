"""Read formulas as linear in divergences between mixtures of one pair."""

from functools import lru_cache
from typing import NamedTuple, TypeAlias

from verify.language.syntax import ONE, ZERO, Node, apply
from verify.language.vocabulary import QUANTITIES, quantities
from verify.reductions.terms import compared, mixed_parts

Pair: TypeAlias = tuple[Node, Node]


class Affine(NamedTuple):
    """constant + sum of weight * divergence."""

    summands: tuple[tuple[Node, Node], ...]
    constant: Node = ZERO

    def scaled(self, op: str, scale: Node) -> "Affine":
        summands = tuple((apply(op, w, scale), divergence) for w, divergence in self.summands)
        constant = ZERO if self.constant == ZERO else apply(op, self.constant, scale)
        return Affine(summands, constant)

    @property
    def divergences(self) -> list[Node]:
        return [divergence for _, divergence in self.summands]

    @property
    def has_mixtures(self) -> bool:
        return any(side.op == "mixture" for d in self.divergences for side in compared(d))


@lru_cache(maxsize=1024)
def affine(node: Node) -> Affine | None:
    """None unless it is linear in f-divergences, or in one Renyi or max divergence."""
    found = _affine(node)
    if found and found.summands[1:] and any(d.op in ("Renyi", "Dmax") for d in found.divergences):
        return None
    return found if found and found.summands else None


def _affine(node: Node) -> Affine | None:
    if node.op in QUANTITIES:
        is_divergence = QUANTITIES[node.op].term or node.op in ("Renyi", "Dmax")
        return Affine(((ONE, node),)) if is_divergence else None
    if not quantities(node):
        return Affine((), node)
    parts = [found for found in map(_affine, node.args) if found]
    if len(parts) < len(node.args):
        return None
    if node.op in ("neg", "-"):
        parts[-1] = parts[-1].scaled("*", apply("neg", ONE))
    if node.op in ("neg", "-", "+"):
        constant = apply("+", *(x.constant for x in parts)) if parts[1:] else parts[0].constant
        return Affine(tuple(s for part in parts for s in part.summands), constant)
    if node.op in ("*", "/") and not parts[1].summands:
        return parts[0].scaled(node.op, node.args[1])
    return parts[1].scaled("*", node.args[0]) if node.op == "*" and not parts[0].summands else None


def components(form: Affine) -> list[Node]:
    """The distributions that its divergences compare, or mix."""
    sides = (side for divergence in form.divergences for side in compared(divergence))
    return list(dict.fromkeys(part for side in sides for part in mixed_parts(side)))


def weight_of(first: Node, distribution: Node) -> Node:
    """The weight that a mixture gives to one distribution."""
    if distribution.op != "mixture":
        return ONE if distribution == first else ZERO
    found = ZERO
    for weight, part in zip(distribution.args[::2], distribution.args[1::2], strict=True):
        if (inner := weight_of(first, part)) != ZERO:
            term = weight if inner == ONE else apply("*", weight, inner)
            found = term if found == ZERO else apply("+", found, term)
    return found


def is_polyhedral(form: Affine) -> bool:
    """Whether it is one hockey-stick or max divergence of the pair itself."""
    (weight, divergence), *others = form.summands
    is_plain = all(side.op != "mixture" for side in compared(divergence))
    return is_plain and not others and weight == ONE and divergence.op in ("TV", "E", "Dmax")
