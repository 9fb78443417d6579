"""The largest likelihood ratio and the largest E_gamma between neighbours of a RealLaw."""

import math
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

from flint import arb, ctx, fmpq

from verify.arithmetic import INF, Number, above, below, is_infinite
from verify.arithmetic.binary import exactly
from verify.arithmetic.bisection import bisected
from verify.auditing.samplers.laws.integrals import distribution
from verify.auditing.samplers.laws.pieces import Overlap, cells_of
from verify.auditing.samplers.laws.real_law import Density, OutputKind, RealLaw
from verify.auditing.samplers.tracing.refusal import Untraceable
from verify.checker.audits.verdicts import LawOnReals
from verify.model.matrices.peak import Peak

MAX_PAIRS = 20_000
_BITS = 200


class _Coordinate:
    """One real number under two inputs."""

    def __init__(self, first: Density, second: Density) -> None:
        self.cells: list[Overlap] = cells_of(first, second)
        self.ratio = _largest([cell.ratio() for cell in self.cells])
        self.is_whole = _is_whole(first) and _is_whole(second)

    def excess(self, gamma: arb) -> arb:
        return sum((cell.excess(gamma) for cell in self.cells), arb(0))

    @property
    def squared_shift(self) -> fmpq | None:
        """In standard deviations, if they are two whole normals that differ only by a shift."""
        p, q, _, (a, b, _) = self.cells[0]
        is_shift = q and p.family == "normal" and self.is_whole and len(self.cells) == 1 and not a
        return (b * p.scale) ** 2 if is_shift else None


def _is_whole(density: Density) -> bool:
    with ctx.workprec(_BITS):
        return abs(float(sum(piece.mass(*piece[:2]) for piece in density)) - 1) < 1e-30


def _largest(numbers: Sequence[Number]) -> Number:
    """Exactly, or else a rational bound above it."""
    distinct = {str(number): number for number in numbers}.values()
    if any(map(is_infinite, distinct)):
        return INF
    best = max(distinct, key=above, default=fmpq(0))
    return best if all(x is best or above(x) <= below(best) for x in distinct) else above(best)


class _Kind(NamedTuple):
    """One kind of output under two inputs, without the coordinates that have one law under both."""

    p: fmpq
    q: fmpq
    coordinates: tuple[_Coordinate, ...]

    def ratio(self) -> Number:
        ratios = [coordinate.ratio for coordinate in self.coordinates]
        is_unbounded = not self.q or any(map(is_infinite, ratios))
        return INF if is_unbounded else math.prod(ratios, start=self.p / self.q)

    def excess(self, gamma: arb) -> tuple[arb, arb]:
        """Bounds. Dropping coordinates loses, and no output gains more than 1 - gamma/ratio."""
        if not self.q and self.coordinates:
            return (self.p * self.coordinates[0].excess(gamma),) * 2
        level, shifts = gamma * self.q / self.p, [c.squared_shift for c in self.coordinates]
        if not self.coordinates:
            return (self.p * (1 - level).max(0),) * 2
        if None not in shifts and (mu := arb(sum(filter(None, shifts))).sqrt()) > 0:
            tails = [distribution("normal", side * mu / 2 - level.log() / mu) for side in (1, -1)]
            return (self.p * (tails[0] - level * tails[1]),) * 2
        low = self.p * max((c.excess(level) for c in set(self.coordinates)), key=arb.mid)
        if len(self.coordinates) == 1:
            return low, low
        ratio = self.ratio()
        return low, self.p * (arb(1) if is_infinite(ratio) else (1 - gamma / above(ratio)).max(0))


class RealPairs(LawOnReals):
    def __init__(self, law: RealLaw, pairs: Sequence[tuple[int, int]]) -> None:
        self.rounding, self.is_enclosure = law.rounding, law.is_enclosure
        self._numbers: dict[Density, int] = {}
        rows = [{kind: self._numbered(part) for kind, part in row.items()} for row in law.rows]
        self._densities = list(self._numbers)
        self._is_whole = cache(lambda i: _is_whole(self._densities[i]))
        self._coordinate = cache(
            lambda i, j: _Coordinate(self._densities[i], self._densities[j] if j >= 0 else ())
        )
        if len(pairs) > MAX_PAIRS:
            raise Untraceable(f"it releases real numbers, for over {MAX_PAIRS:,} pairs of inputs")
        self._classes: dict[tuple[_Kind, ...], tuple[int, int]] = {}
        for x, z in pairs:
            kinds = tuple(self._kind(part, rows[z].get(kind)) for kind, part in rows[x].items())
            self._classes.setdefault(kinds, (x, z))

    def _numbered(self, part: OutputKind) -> tuple[fmpq, list[int]]:
        return part.mass, [self._numbers.setdefault(d, len(self._numbers)) for d in part.densities]

    def _kind(self, first: Any, second: Any) -> _Kind:
        (p, ours), (q, theirs) = first, second or (fmpq(0), [-1] * len(first[1]))
        pairs = [(i, j) for i, j in zip(ours, theirs, strict=True) if i != j or len(ours) == 1]
        if len(ours) > 1 and not all(map(self._is_whole, {*ours, *theirs} - {-1})):
            raise Untraceable("it releases several real numbers, and clips some of them")
        return _Kind(p, q, tuple(self._coordinate(i, j) for i, j in sorted(pairs)))

    @cached_property
    def _ratio(self) -> Peak:
        ratios = {
            pair: _largest([kind.ratio() for kind in kinds])
            for kinds, pair in self._classes.items()
        }
        pair = max(ratios, key=lambda pair: above(ratios[pair]))
        high = _largest(list(ratios.values()))
        return Peak(ratios[pair], ratios[pair] if str(high) == str(ratios[pair]) else high, pair)

    def ratio(self, patient: bool = False) -> Peak:
        return self._ratio

    def excess(self, gamma: Number, patient: bool = False) -> Peak:
        if above(self._ratio.high) <= below(gamma) or str(self._ratio.high) == str(gamma):
            return Peak(fmpq(0), fmpq(0), self._ratio.rows)
        with ctx.workprec(_BITS):
            level = arb(below(gamma)).union(arb(above(gamma)))
            peaks = []
            for kinds, pair in self._classes.items():
                lows, highs = zip(*(kind.excess(level) for kind in kinds), strict=True)
                low, high = sum(lows, arb(0)).lower().fmpq(), sum(highs, arb(0)).upper().fmpq()
                peaks.append(Peak(max(low, fmpq(0)), min(max(high, fmpq(0)), fmpq(1)), pair))
        best = max(peaks, key=lambda peak: peak.low)
        return Peak(best.low, max(peak.high for peak in peaks), best.rows)

    def least_ratio(self, delta: Number) -> Peak:
        """e to the least eps at this delta, by bisection on each bound of E_gamma."""
        if delta == 0:
            return self.ratio()
        low = self._last(lambda gamma: self.excess(gamma).low > delta)[0]
        high = self._last(lambda gamma: self.excess(gamma).high > delta)[1]
        return Peak(low, min(high, above(self._ratio.high)), self.excess(low).rows)

    @staticmethod
    def _last(is_too_low: Any) -> tuple[Number, Number]:
        if not is_too_low(fmpq(1)):
            return fmpq(1), fmpq(1)
        low, high = bisected(lambda eps: is_too_low(_exp(eps)), 0.0, 512.0, 59, 1e-12)
        return _exp(low), INF if high == 512 else _exp(high)


def _exp(eps: float) -> fmpq:
    return exactly(math.exp(eps))
