"""Propose the cuts and the multipliers of a proof by boxes."""

import math
from collections.abc import Iterable, Sequence

from flint import fmpq

from verify.arithmetic import Number
from verify.checker.boxes.cover import Box
from verify.checker.boxes.margin import Varying
from verify.checker.boxes.taylor import Frame, Taylor, pairs
from verify.checker.proofs import Unproved
from verify.reductions.program import Program
from verify.solvers.varying_multipliers import dyadic, varying_multipliers

# Entries of all the programs solved, times their terms: a budget that is the same on any machine.
_MAX_WORK = 600_000
_FINEST = 2.0**-16  # the narrowest box, in the scale of `_width`
_MOST_OBLONG = 2.0**7


class Subdivision:
    def __init__(self, cuts: float = math.inf) -> None:
        self.work, self.cuts_left = 0, cuts
        self.outer: Box = {}
        self.recent: list[Number] = []  # the gains and the multipliers in the last program

    def multipliers(self, program: Program, frame: Frame) -> Varying:
        self.work += len(program.constraints) * len(program.ceilings) * frame.size
        found = varying_multipliers(program, frame)
        self.recent = [*program.objective.coefficients.values()]
        self.recent += map(frame.polynomial, found.values())
        return found

    def cut(self, box: Box, margins: Sequence[Number]) -> tuple[str, fmpq]:
        """Across the coordinate in which things curve most, or else the widest."""
        self.outer = self.outer or box
        widths = {c: self._width(c, *box[c]) for c in box}
        self.cuts_left -= 1
        if self.work > _MAX_WORK or self.cuts_left < 0:
            raise Unproved("a proof by boxes would need too many of them")
        if (widest := max(widths.values(), default=0)) < _FINEST:
            centre = {c: (low + high) / 2 for c, (low, high) in box.items()}
            raise Unproved("a proof by boxes needs slack throughout a bounded range", [centre])
        curvatures = _curvatures([*margins, *self.recent] if margins else [], len(box))
        scores = {c: (curved, widths[c]) for c, curved in zip(box, curvatures, strict=True)}
        chosen = max((c for c in box if widths[c] * _MOST_OBLONG >= widest), key=scores.__getitem__)
        low, high = box[chosen]
        return chosen, dyadic(math.sqrt(low * high)) if 0 < 4 * low < high else (low + high) / 2

    def _width(self, coordinate: str, low: fmpq, high: fmpq) -> float:
        """As a fraction of the range, or as a ratio of the ends where that is more."""
        start, end = self.outer[coordinate]
        if high <= low:
            return 0.0
        relative = math.log(high / low) / 4 if start > 0 else 0.0
        return max(relative, float((high - low) / (end - start)))


def _curvatures(numbers: Iterable[Number], offsets: int) -> list[float]:
    """For each offset, the size of the quadratic terms in which it takes part."""
    sizes = [0.0] * offsets
    for number in (x for x in numbers if isinstance(x, Taylor)):
        for term, (i, j) in zip(number.terms[offsets:], pairs(offsets), strict=True):
            sizes[i] += abs(float(term))
            sizes[j] += abs(float(term))
    return sizes
