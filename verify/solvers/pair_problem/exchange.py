"""The simplex method on a growing set of letters, and Newton's method from its vertex."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from flint import arb, arb_mat

from verify.deadline import checkpoint
from verify.errors import Undecidable
from verify.solvers.pair_problem.letters import Arc, Letter, LetterColumn, between

_PENALTY = 2**110  # for breaking a row, which caps its multiplier
_MAX_PIVOTS = 300


class LetterBasis(NamedTuple):
    """`prices` times a column is what it gains: they are 1, and then minus the multipliers."""

    columns: list[LetterColumn]
    weights: list[arb]
    prices: arb_mat


def unit(size: int, row: int, sign: int = 1, gain: arb | int = 0) -> LetterColumn:
    entries = arb_mat(size, 1)
    entries[0, 0], entries[row, 0] = gain, sign
    return LetterColumn(entries, row)


class Exchange:
    """Maximise row 0, with the other rows equal to `ends`. Its first vertex breaks them all."""

    def __init__(
        self, arcs: Sequence[Arc], others: Sequence[LetterColumn], ends: Sequence[arb]
    ) -> None:
        self.arcs, self.others, self.ends = arcs, others, arb_mat([[end] for end in ends])
        slacks = {column.row: column for column in others}
        penalty = -_PENALTY * max(abs(end.mid()) + 1 for end in ends).mid()
        self.basis = [
            unit(len(ends) + 1, row, -1, penalty)
            if end < 0
            else slacks.get(row) or unit(len(ends) + 1, row, 1, penalty)
            for row, end in enumerate(ends, 1)
        ]

    def columns(self) -> Iterator[LetterColumn]:
        yield from self.others
        yield from (letter for arc in self.arcs for letter in arc.letters)

    def solve(self) -> LetterBasis:
        columns = list(self.columns())
        table = arb_mat([column.entries.entries() for column in columns]).transpose()
        for _ in range(_MAX_PIVOTS):
            checkpoint()
            basic = [column.entries.entries() for column in self.basis]
            inverse = arb_mat([entries[1:] for entries in basic]).transpose().inv()
            duals = arb_mat([[entries[0] for entries in basic]]) * inverse
            prices, weights = arb_mat([[1, *(-duals).entries()]]), (inverse * self.ends).entries()
            gains = [(g.mid(), j) for j, g in enumerate((prices * table).entries()) if g > 0]
            if not gains:
                return LetterBasis(list(self.basis), [w.mid() for w in weights], prices.mid())
            entering = columns[max(gains)[1]]
            steps = (inverse * arb_mat([[x] for x in entering.entries.entries()[1:]])).entries()
            ratios = [((weights[i] / d).mid(), i) for i, d in enumerate(steps) if d > 0]
            if not ratios:
                break
            self.basis[min(ratios)[1]] = entering
        raise Undecidable("the pair problem is unbounded, or too ill-conditioned")

    def carried(self, vertex: LetterBasis, old: "Exchange") -> LetterBasis | None:
        """The masses of another problem's vertex on this one's columns, if the shapes agree."""
        if (len(old.arcs), len(old.others)) != (len(self.arcs), len(self.others)):
            return None
        same = dict(zip(old.others, self.others, strict=True))
        weights = list(vertex.weights)
        for i, x in enumerate(vertex.columns):
            if isinstance(x, Letter):
                arc, end = self.arcs[old.arcs.index(x.arc)], 0 if x is x.arc.letters[0] else -1
                same[x] = new = arc.letters[end] if x.is_end else arc.letter(x.t)
                weights[i] = (weights[i] * (x.p + x.q) / (new.p + new.q)).mid()
            elif x not in same:
                return None
        return LetterBasis([same[x] for x in vertex.columns], weights, vertex.prices)

    def peaks(self, prices: arb_mat, tolerance: arb) -> Iterator[tuple[Arc, arb, arb]]:
        """Neighbouring letters between which the gain rises and falls, and may pass 0."""
        for arc in (arc for arc in self.arcs if arc.smooth):
            tangents = [(x, (prices * x.slopes).mid().entries()) for x in arc.letters]
            for (left, (a, b)), (right, (c, d)) in pairwise(tangents):
                ahead = (a * right.p + b * right.q) / (right.p + right.q)
                behind = (c * left.p + d * left.q) / (left.p + left.q)
                if a > b and c < d and ahead > tolerance and behind > tolerance:
                    yield arc, left.t, right.t

    def refine(self, vertex: LetterBasis, tolerance: arb) -> bool:
        """Halve the gaps that hold a peak. False if there is none."""
        peaks = list(self.peaks(vertex.prices, tolerance))
        return sum(arc.add(between(low, high)) for arc, low, high in peaks) > 0

    def merged(self, vertex: LetterBasis) -> LetterBasis:
        """Two neighbours in the basis stand for one letter between them."""
        found = list(zip(vertex.columns, vertex.weights, strict=True))
        for arc in (arc for arc in self.arcs if arc.smooth):
            for left, right in pairwise(arc.letters):
                both = [(x, w) for x, w in found if x in (left, right) and isinstance(x, Letter)]
                if len(both) == 2 and all(w > 0 for _, w in both):
                    p, q = sum(w * x.p for x, w in both), sum(w * x.q for x, w in both)
                    letter = arc.letter((arb(p) / q).log().mid())
                    found = [(x, w) for x, w in found if x not in (left, right)]
                    found.append((letter, (p / letter.p).mid()))
        return LetterBasis([x for x, _ in found], [w for _, w in found], vertex.prices)
