"""The ideal law of a function whose outputs hold real numbers.

The outputs fall into kinds, by their layout and their discrete parts. A kind with one real number
has a piecewise density. A kind with several has independent coordinates, whose ratios multiply.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise, product
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq

from verify.auditing.samplers.laws.finite import MOST_ROUNDING, weight
from verify.auditing.samplers.laws.pieces import DensityPiece, pieces_of
from verify.auditing.samplers.tracing.marginals import Continuous
from verify.auditing.samplers.tracing.paths import Path
from verify.auditing.samplers.tracing.refusal import Untraceable
from verify.auditing.samplers.tracing.tracer import Trace
from verify.channel.stochastic import ROUNDING

Kind: TypeAlias = tuple[Any, tuple[Any, ...]]  # a layout, and each scalar's key or its real type
Density: TypeAlias = tuple[DensityPiece, ...]
_MOST_KINDS = 4096
_SHORT = 40  # bits of a fraction; a longer one is a float that was rounded
_SAME = fmpq(1, 10**13)  # two ends this near, relative to the widest piece, were meant to meet


class OutputKind(NamedTuple):
    """The outputs of one kind: a mass times a density for each real number."""

    mass: fmpq
    densities: tuple[Density, ...]


class RealLaw:
    def __init__(self, trace: Trace) -> None:
        self._trace, self.rounding, self.is_enclosure = trace, 0.0, trace.is_approximate
        self.has_slivers = False  # events under 1e-12 were put down to rounding, or not followed
        self.rows = [self._row(paths) for paths in trace.rows]
        self._join_ends()
        self.is_enclosure |= self.has_slivers
        self.rounding = max(self.rounding, ROUNDING * self.is_enclosure)

    def _row(self, paths: list[Path]) -> dict[Kind, OutputKind]:
        parts: dict[Kind, list[OutputKind]] = defaultdict(list)
        for path in paths:
            mass, precision, error = weight(path, True)
            if path.is_cut and float(mass) < 1e-15 and not path.trees:  # as where log(0) is taken
                self.has_slivers |= float(mass) < 2**-60
                continue
            if path.is_cut or error:
                raise Untraceable("it releases real numbers, on branches too unlikely to measure")
            self.is_enclosure |= precision > 0
            self.rounding = max(self.rounding, min(path.rounding, MOST_ROUNDING) + precision)
            for kind, part in self._parts(path, mass):
                parts[kind].append(part)
        return {kind: _mixture(alike) for kind, alike in parts.items()}

    def _parts(self, path: Path, mass: fmpq) -> Iterator[tuple[Kind, OutputKind]]:
        marginals, layout, numbers = self._trace.marginals, path.layout, path.marginals
        if numbers is None:
            layout, numbers = marginals.described(path.output)
        laws = [marginals.laws[number] for number in numbers]
        densities = tuple(self._density(law) for law in laws if isinstance(law, Continuous))
        options = [{x.kind: 1} if isinstance(x, Continuous) else x.masses for x in laws]
        if math.prod(map(len, options)) > _MOST_KINDS:
            raise Untraceable("it releases real numbers beside too many discrete outputs")
        self.rounding = max([self.rounding, *(getattr(law, "rounding", 0) for law in laws)])
        for chosen in product(*(option.items() for option in options)):
            share = math.prod(share for _, share in chosen)
            yield (layout, tuple(key for key, _ in chosen)), OutputKind(mass * share, densities)

    def _density(self, law: Continuous) -> Density:
        assert law.noise
        [(variable, scale)], centre = law.noise.terms.items(), law.noise.offset
        if any(x.q > 1 and x.height_bits() > _SHORT for x in (scale, centre)):
            rounding = ROUNDING * max(100, law.noise.largest)  # a far centre is off by more
            self.rounding = max(self.rounding, min(rounding, MOST_ROUNDING))
        return tuple(pieces_of(fmpq(1), variable.family, centre, scale, (law.low, law.high)))

    def _join_ends(self) -> None:
        """Uniform pieces that were meant to meet leave slivers between them, by rounding."""
        parts = [(row, kind) for row in self.rows for kind in row]
        pieces = (p for row, kind in parts for density in row[kind].densities for p in density)
        flat = [piece for piece in pieces if piece.family == "uniform"]
        ends = sorted({end for piece in flat for end in piece[:2]})
        near = _SAME * max((piece.high - piece.low for piece in flat), default=0)
        moved: dict[Any, fmpq] = {}
        for before, end in pairwise(ends):
            if end - before < near:
                moved[end] = moved.get(before, before)
        self.has_slivers |= bool(moved)
        for row, kind in parts if moved else ():
            densities = tuple(tuple(_moved(p, moved) for p in d) for d in row[kind].densities)
            lost = (p.weight for density in densities for p in density if p.low == p.high)
            if any(abs(weight * row[kind].mass) > _SAME for weight in lost):
                raise Untraceable("it releases a real number with noise too narrow to follow")
            row[kind] = row[kind]._replace(densities=densities)
        for row, kind in parts if flat else ():  # such a sliver may also have shrunk to a point
            if not row[kind].densities and row[kind].mass < fmpq(1, 10**15) and _is_float(kind):
                del row[kind]
                self.has_slivers = True


def _is_float(kind: Kind) -> bool:
    return all(isinstance(key, tuple) and key[0] in ("float", "scalar") for key in kind[1])


def _moved(piece: DensityPiece, moved: dict[Any, fmpq]) -> DensityPiece:
    low, high = (moved.get(end, end) for end in piece[:2])
    return piece._replace(low=low, high=high) if piece.family == "uniform" else piece


def _mixture(parts: list[OutputKind]) -> OutputKind:
    first = parts[0]
    if all(part.densities == first.densities for part in parts):
        return first._replace(mass=sum(part.mass for part in parts))
    if len(first.densities) > 1:
        raise Untraceable("it releases several real numbers that are not independent")
    pieces = (p._replace(weight=p.weight * part.mass) for part in parts for p in part.densities[0])
    return OutputKind(fmpq(1), (tuple(pieces),))
