"""Prove a claim by boxes where its linear programs have no optimum in closed form.

On each box the reductions are run on Taylor models. Each program is bounded by weak duality,
with multipliers that are quadratic functions on the box, so that the bound is off only by the cube
of the box's width. A proof is the list of the cuts and of the multipliers.

A step is {"cut": name, "at": number}, or {"multipliers": [...]} with one table for each program. A
table gives each constraint its value at the centre, then its linear and its quadratic terms in
offsets that run from -1 to 1.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Protocol

from flint import fmpq

from verify.arithmetic import Number
from verify.checker.boxes.cover import Box, Step, count_boxes, follow, rational, subdivide
from verify.checker.boxes.margin import Margin, Varying
from verify.checker.boxes.taylor import Frame
from verify.checker.exact_text import Decoder, encode, expect
from verify.checker.proofs import SECONDS, Proof
from verify.deadline import Deadline
from verify.reductions.program import Program
from verify.reductions.question import Question


class Guide(Protocol):
    """A solver's hook, which makes up the proof as it goes."""

    def multipliers(self, program: Program, frame: Frame) -> Varying:
        """Nearly optimal throughout the box."""

    def cut(self, box: Box, margins: Sequence[Number]) -> tuple[str, fmpq]:
        """Where to cut a box whose margins are not positive. Raises Unproved to give up."""


def check(
    question: Question,
    document: Mapping[str, Any],
    seconds: float = SECONDS,
    guide: Guide | None = None,
) -> Proof:
    margin, strict = Margin(question), question.strict
    with Deadline(seconds):
        if guide:
            steps = subdivide(margin.outer, partial(_guided, margin, guide), strict, guide.cut)
        else:
            margins = partial(_replayed, margin, Decoder())
            steps = follow(margin.outer, margins, strict, document.get("steps"))
    written = {"method": "boxes", "steps": steps}
    return Proof(written, question.lemmas, details=_account(margin.outer, steps))


def _guided(margin: Margin, guide: Guide, box: Box, step: Step) -> list[Number]:
    used: list[Varying] = []

    def multipliers(program: Program, frame: Frame) -> Varying:
        used.append(guide.multipliers(program, frame))
        return used[-1]

    margins = margin.on(box, multipliers)
    step["multipliers"] = encode(used)
    return margins


def _replayed(margin: Margin, decoder: Decoder, box: Box, step: Step) -> list[Number]:
    tables = iter(expect(step.get("multipliers"), list, "a box's multipliers"))
    return margin.on(box, lambda program, frame: _read_multipliers(decoder, tables))


def _read_multipliers(decoder: Decoder, tables: Iterator[Any]) -> Varying:
    table = expect(next(tables, {}), dict, "a program's multipliers")
    rows = {name: expect(row, list, "a multiplier") for name, row in table.items()}
    return {name: [rational(decoder, text) for text in row] for name, row in rows.items()}


def _account(outer: Box, steps: Sequence[Step]) -> list[str]:
    ranges = [f"{float(low):.6g} <= {c} <= {float(high):.6g}" for c, (low, high) in outer.items()]
    return [
        f"The hypotheses keep the coordinates within {', '.join(ranges) or 'no bounded range'}.",
        f"That range is cut into {count_boxes(steps)}.",
        "On each box, multipliers that are quadratic in the coordinates bound every linear program "
        "by weak duality, and ball arithmetic shows that the bound stays within the claim.",
    ]
