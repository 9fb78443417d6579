"""Densities on the line that are piecewise weight * exp(quadratic), and two of them compared.

Where both have one such form, their log ratio is a quadratic. So its supremum is at an end or at
the vertex, and the set where it exceeds eps is bounded by two roots.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

from flint import arb, fmpq

from verify.arithmetic import INF, Number, exp, is_infinite
from verify.auditing.samplers.laws.integrals import distribution
from verify.auditing.samplers.tracing.refusal import Untraceable

Quadratic: TypeAlias = tuple[fmpq, fmpq, fmpq]  # the coefficients of t^2, t and 1
_MIXED = "its real output is a mixture of noises that overlap with different shapes"


class DensityPiece(NamedTuple):
    """weight times the density of centre + scale * a standard variable, from low to high.

    It is normal, exponential, or flat. A Laplace density is two exponential pieces.
    """

    low: Any  # a rational, or -INF
    high: Any
    weight: fmpq
    family: str
    centre: fmpq
    scale: fmpq

    @property
    def exponent(self) -> Quadratic:
        c, s, zero = self.centre, self.scale, fmpq(0)
        if self.family == "normal":
            return -1 / (2 * s * s), c / (s * s), -c * c / (2 * s * s)
        return (zero, -1 / s, c / s) if self.family == "exponential" else (zero, zero, zero)

    def mass(self, low: Any, high: Any) -> arb:
        """Between two points of the piece, which may be balls or infinite."""
        if self.family == "uniform":
            return arb(high - low) * self.weight / abs(self.scale)
        tails = [self._tail(end) for end in (low, high)]
        return (tails[0] - tails[1]) * self.weight * (1 if self.scale > 0 else -1)

    def _tail(self, end: Any) -> arb:
        if not isinstance(end, arb) and is_infinite(end):
            return arb(int((end < 0) == (self.scale > 0)))
        z = arb((end - self.centre) / self.scale)
        return distribution("normal", -z) if self.family == "normal" else (-z).exp()


def pieces_of(
    weight: fmpq, family: str, centre: fmpq, scale: fmpq, bounds: Any
) -> Iterator[DensityPiece]:
    spans: list[Any] = [(-INF, INF, weight, family, abs(scale))]
    if family == "uniform":
        spans = [(*sorted([centre, centre + scale]), weight, family, scale)]
    elif family != "normal":
        sides, spans = [scale, -scale] if family == "laplace" else [scale], []
        for side in sides:
            ends = (centre, INF) if side > 0 else (-INF, centre)
            spans.append((*ends, weight / len(sides), "exponential", side))
    for low, high, part, kind, size in spans:
        low = low if bounds[0] is None else max(low, bounds[0])
        high = high if bounds[1] is None else min(high, bounds[1])
        if low < high:
            yield DensityPiece(low, high, part, kind, centre, size)


def _sum_on(pieces: Iterable[DensityPiece], low: Any, high: Any) -> DensityPiece | None:
    there = [piece for piece in pieces if piece.low <= low and high <= piece.high]
    if len({(piece.family, piece.exponent) for piece in there}) > 1:
        raise Untraceable(_MIXED)
    if not there:
        return None
    weight = sum(piece.weight * abs(there[0].scale / piece.scale) for piece in there)
    return there[0]._replace(low=low, high=high, weight=weight)


class Overlap(NamedTuple):
    """Where p is one piece, and q is one piece or 0. Then p/q = factor * exp(exponent)."""

    p: DensityPiece
    q: DensityPiece | None
    factor: fmpq = fmpq(1)
    exponent: Quadratic = (fmpq(0), fmpq(0), fmpq(0))

    def ratio(self) -> Number:
        (a, b, c), low, high = self.exponent, self.p.low, self.p.high
        grows = [is_infinite(end) and (a or b * side) > 0 for end, side in ((low, -1), (high, 1))]
        if self.q is None or any(grows):
            return INF
        points = [end for end in (low, high) if not is_infinite(end)]
        points += [-b / (2 * a)] if a < 0 and low < -b / (2 * a) < high else []
        return self.factor * exp(max((a * t * t + b * t + c for t in points), default=c))

    def excess(self, gamma: arb) -> arb:
        """The integral of (p - gamma q)+. A root that is outside the cell is moved to its end."""
        p, q = self.p, self.q
        if q is None:
            return p.mass(p.low, p.high)
        a, b, c = self.exponent
        level = c + (self.factor / gamma).log()

        def gain(low: Any, high: Any) -> arb:
            return p.mass(low, high) - gamma * q.mass(low, high)

        if not a and not b:
            return gain(p.low, p.high).max(0)
        if not a:
            root = self._inside(-level / b)
            return gain(root, p.high) if b > 0 else gain(p.low, root)
        width = (b * b - 4 * a * level).max(0).nonnegative_part().sqrt() / abs(2 * a)
        left, right = (self._inside(-b / (2 * a) + side * width) for side in (-1, 1))
        return gain(left, right) if a < 0 else gain(p.low, left) + gain(right, p.high)

    def _inside(self, point: arb) -> arb:
        point = point if is_infinite(self.p.low) else point.max(self.p.low)
        return point if is_infinite(self.p.high) else point.min(self.p.high)


def cells_of(first: Sequence[DensityPiece], second: Sequence[DensityPiece]) -> list[Overlap]:
    ends = sorted({end for piece in (*first, *second) for end in piece[:2]})
    cells = []
    for low, high in pairwise(ends):
        p, q = _sum_on(first, low, high), _sum_on(second, low, high)
        if p and q and (p.family == "normal") != (q.family == "normal"):
            raise Untraceable(_MIXED)
        if p and q:
            a, b, c = (x - y for x, y in zip(p.exponent, q.exponent, strict=True))
            cells.append(Overlap(p, q, p.weight * abs(q.scale / p.scale) / q.weight, (a, b, c)))
        elif p:
            cells.append(Overlap(p, None))
    return cells
