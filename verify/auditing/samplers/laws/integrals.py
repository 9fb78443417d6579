"""The probability that independent noise variables lie in a given order, as a certain enclosure.

The comparisons form a tree. Given a node's value t, its children's subtrees are independent, so
the density of "the node is at t and its subtree holds" is its own density times, for each child,
that child's integral below t or above t. The root's integral is the answer.

Each function is kept on a mesh, as one polynomial for each panel in s from -1 to 1. The
coefficients are balls, and hold the remainders: at each s the function's value is the polynomial's
for some choice in the balls. Products keep that. So do integrals from 0 to s, since s^k has one
sign there.
"""

import math
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

from flint import arb, arb_poly, ctx, fmpq

from verify.arithmetic.balls import normal_tail

LEVELS = 3
_UNIT = arb(0, 1)


class NestedVariable(NamedTuple):
    """shift + scale * a standard variable, between low and high. A child is above it or below."""

    family: str
    scale: fmpq
    shift: fmpq
    low: fmpq | None = None
    high: fmpq | None = None
    children: tuple[tuple[bool, "NestedVariable"], ...] = ()

    def variables(self) -> set["NestedVariable"]:
        return {self._replace(children=())}.union(*(node.variables() for _, node in self.children))


class _Mesh:
    def __init__(self, points: list[fmpq], degree: int, outside: arb) -> None:
        self.panels = [((a + b) / 2, (b - a) / 2) for a, b in pairwise(points)]
        self.degree, self.outside = degree, outside  # no variable has more mass off the mesh


Function: TypeAlias = list[arb_poly]


def _reach(family: str, nats: float) -> float:
    return {"normal": math.sqrt(2 * nats), "uniform": 1}.get(family, nats)


@lru_cache(maxsize=256)
def _mesh(variables: frozenset[NestedVariable], level: int) -> _Mesh:
    """Each variable is beyond its reach with probability at most e^-nats."""
    nats = 50 * 3**level
    spans = [
        (v.shift, abs(v.scale), math.ceil(_reach(v.family, nats)), v.family) for v in variables
    ]
    ends = {shift + side * reach * scale for shift, scale, reach, _ in spans for side in (-1, 0, 1)}
    inner = {shift + side * scale for shift, scale, _, _ in spans for side in (-1, 1)}
    kinks = {end for v in variables for end in (v.low, v.high) if end is not None}
    kinks |= {shift for shift, _, _, family in spans if family != "normal"}
    stops = sorted({min(ends | inner | kinks), max(ends | inner | kinks), *kinks})
    points = stops[:1]
    for stop in stops[1:]:
        while (at := points[-1]) < stop:
            points.append(min(stop, at + min(_step(at, *span, level) for span in spans)))
    return _Mesh(points, 22 + 12 * level, arb(-nats).exp())


def _step(at: fmpq, shift: fmpq, scale: fmpq, reach: int, family: str, level: int) -> fmpq:
    distance = (at - shift) / scale
    if distance >= reach or distance < -reach - 1:
        return scale * (-distance - reach if distance < 0 else 2**40)
    return scale * (1 if family == "normal" else 1 + abs(distance).floor() // (4 + 16 * level))


def _exponential(constant: arb, linear: arb, square: arb, degree: int) -> arb_poly:
    """exp(constant + linear s + square s^2). Cauchy's estimate on a circle bounds the remainder."""
    terms = [arb(0), arb(1)]
    for n in range(1, degree):
        terms.append((linear * terms[-1] + 2 * square * terms[-2]) / n)
    b, c = abs(float(linear)), abs(float(square))
    radius = min((2, 4, 8, 16, 32, 64), key=lambda r: b * r + c * r * r - degree * math.log(r))
    terms[1] += _UNIT * 2 * (abs(linear) * radius + abs(square) * radius**2).exp() / radius**degree
    return arb_poly(terms[1:]) * constant.exp()


@lru_cache(maxsize=4096)
def _density(variable: NestedVariable, mesh: _Mesh) -> Function:
    """With respect to s. A panel lies on one side of every kink."""
    family, scale, shift, low, high, _ = variable
    found = []
    for middle, half in mesh.panels:
        z, h = (middle - shift) / scale, half / scale
        is_off = (low is not None and middle < low) or (high is not None and middle > high)
        if is_off or (family in ("exponential", "uniform") and z < 0):
            found.append(arb_poly([]))
        elif family == "uniform":
            found.append(arb_poly([abs(h)] if z < 1 else []))
        elif abs(h) > 64 or (abs(h) > 2 and abs(z) - abs(h) > 1 and family == "normal"):
            found.append(arb_poly([_largest(family, abs(z) - abs(h)) * abs(h) * _UNIT]))
        elif family == "normal":
            series = _exponential(arb(-z * z / 2), arb(-z * h), arb(-h * h / 2), mesh.degree)
            found.append(series * (abs(h) / (2 * arb.pi()).sqrt()))
        else:
            series = _exponential(arb(-abs(z)), arb(h if z < 0 else -h), arb(0), mesh.degree)
            found.append(series * arb(abs(h) / (2 if family == "laplace" else 1)))
    return found


def _largest(family: str, distance: fmpq) -> arb:
    """At least the standard density, at this distance from 0 and beyond."""
    distance = max(distance, fmpq(0))
    return arb(-distance * distance / 2 if family == "normal" else -distance).exp()


def _product(first: arb_poly, second: arb_poly, degree: int) -> arb_poly:
    whole = first * second
    return whole.truncate(degree) + whole.right_shift(degree)(_UNIT) * _UNIT


@lru_cache(maxsize=4096)
def _joint(node: NestedVariable, mesh: _Mesh) -> Function:
    if not node.children:
        return _density(node, mesh)
    rest = _joint(node._replace(children=node.children[:-1]), mesh)
    is_above, child = node.children[-1]
    factor = _integral(child, is_above, mesh)
    return [_product(f, g, mesh.degree) for f, g in zip(rest, factor, strict=True)]


@lru_cache(maxsize=4096)
def _integral(node: NestedVariable, is_above: bool, mesh: _Mesh) -> Function:
    """Over the part of the mesh above t, or below t."""
    side, total, found = -1 if is_above else 1, arb(0), []
    for piece in _joint(node, mesh)[::side]:
        primitive = piece.integral() * side
        found.append(primitive + (total - primitive(-side)))
        total += primitive(side) - primitive(-side)
    return found[::side]


def _size(node: NestedVariable) -> int:
    return 1 + sum(_size(child) for _, child in node.children)


def distribution(family: str, z: arb) -> arb:
    """The chance that the standard variable is below z."""
    if family == "normal":
        return normal_tail(-z)
    if family == "uniform":
        return z.max(0).min(1)
    right = -(-z.max(0)).expm1()
    return right if family == "exponential" else (right + z.min(0).exp()) / 2


def _between(node: NestedVariable) -> arb:
    ends = [
        None if end is None else (end - node.shift) / node.scale for end in (node.low, node.high)
    ]
    low: Any
    high: Any
    low, high = ends if node.scale > 0 else ends[::-1]
    if node.family in ("normal", "laplace") and low is not None and low > 0:  # the small side
        low, high = None if high is None else -high, -low
    upper = arb(1) if high is None else distribution(node.family, arb(high))
    return upper - (0 if low is None else distribution(node.family, arb(low)))


@lru_cache(maxsize=65536)
def probability(tree: NestedVariable, level: int = 0) -> arb:
    """Each level gives about three times the digits of the one before."""
    with ctx.workprec(96 * 2**level):
        if not tree.children:
            return _between(tree)
        mesh = _mesh(frozenset(tree.variables()), level)
        primitives = (piece.integral() for piece in _joint(tree, mesh))
        inside = sum((primitive(1) - primitive(-1) for primitive in primitives), arb(0))
        return inside + _size(tree) * mesh.outside * _UNIT
