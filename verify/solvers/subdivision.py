"""Propose the cuts and the multipliers of a proof by boxes."""

import math
from collections.abc import Sequence

from flint import fmpq

from verify.arithmetic import Number
from verify.checker.boxes.margin import Varying
from verify.checker.boxes.ranges import Box, outer_box
from verify.checker.boxes.taylor import Frame, Taylor
from verify.checker.proofs import Unproved
from verify.reductions.program import Program
from verify.reductions.question import Question
from verify.solvers.varying_multipliers import dyadic, varying_multipliers

_MAX_ENTRIES = 600_000  # of all the programs solved: a budget that does not depend on the machine
_FINEST = 2.0**-13  # the narrowest box, in the scale of `_width`


class Subdivision:
    def __init__(self, question: Question) -> None:
        self.outer, self.entries = outer_box(question), 0
        self.relevant = list(self.outer)
        formulas = (node for formula in question.statement.formulas for node in formula.walk())
        self.exponents = {node.args[0].text for node in formulas if node.op == "exp"}

    def multipliers(self, program: Program, frame: Frame) -> Varying:
        self.entries += len(program.constraints) * len(program.ceilings)
        return varying_multipliers(program, frame)

    def cut(self, box: Box, margins: Sequence[Number]) -> tuple[str, fmpq]:
        varying = [margin for margin in margins if isinstance(margin, Taylor)]
        used = [c for k, c in enumerate(box) if any(not x.terms[k].is_zero() for x in varying)]
        self.relevant = used or self.relevant
        widths = {c: self._width(c, *box[c]) for c in self.relevant}
        widest = max(widths, key=widths.__getitem__, default="")
        if self.entries > _MAX_ENTRIES:
            raise Unproved("a proof by boxes would need too many of them")
        if widths.get(widest, 0) < _FINEST:
            centre = {c: (low + high) / 2 for c, (low, high) in box.items()}
            raise Unproved("a proof by boxes needs slack throughout a bounded range", [centre])
        return widest, self._middle(widest, *box[widest])

    def _width(self, coordinate: str, low: fmpq, high: fmpq) -> float:
        start, end = self.outer[coordinate]
        if high <= low:
            return 0.0
        relative = math.log(high / low) / 4 if start > 0 else 0.0
        return max(relative, float((high - low) / (end - start)))

    def _middle(self, coordinate: str, low: fmpq, high: fmpq) -> fmpq:
        return dyadic(math.sqrt(low * high)) if 0 < 4 * low < high else (low + high) / 2
