"""Prove an inequality with slack on a bounded range, by cutting the range into boxes.

On each box the reductions are run on Taylor models. Each program is bounded by weak duality,
with multipliers that are quadratic functions on the box, so that the bound is off only by the cube
of the box's width. A proof is the list of the cuts and of the multipliers, depth first.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Protocol

from flint import fmpq

from verify.arithmetic import Number, is_infinite
from verify.arithmetic.precision import working_precision
from verify.checker.boxes.margin import Margin, Varying
from verify.checker.boxes.ranges import Box
from verify.checker.boxes.taylor import Frame, ends
from verify.checker.exact_text import Decoder, encode, expect
from verify.checker.proofs import SECONDS, Proof, Unproved
from verify.deadline import Deadline
from verify.errors import InputError, Undecidable, Undefined
from verify.reductions.program import Program
from verify.reductions.question import Question

MAX_STEPS = 20_000  # cuts and boxes together
_PRECISION = 128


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
    margin = Margin(question)
    steps: list[dict[str, Any]] = []
    pending, deadline = [margin.outer], Deadline(seconds)
    settle = _guided(margin, guide) if guide else _replayed(margin, document)
    with working_precision(_PRECISION):
        while pending:
            if deadline.has_passed or len(steps) == MAX_STEPS:
                raise Undecidable("the limit on time or on boxes passed")
            step, parts = settle(pending.pop())
            steps.append(step)
            pending += reversed(parts)
    written = {"method": "boxes", "steps": steps}
    return Proof(written, question.lemmas, details=_account(margin.outer, steps))


_Settle = Callable[[Box], tuple[dict[str, Any], list[Box]]]


def _guided(margin: Margin, guide: Guide) -> _Settle:
    def settle(box: Box) -> tuple[dict[str, Any], list[Box]]:
        used: list[Varying] = []

        def multipliers(program: Program, frame: Frame) -> Varying:
            used.append(guide.multipliers(program, frame))
            return used[-1]

        margins: list[Number] = []
        try:
            margins = margin.on(box, multipliers)
            if _are_positive(margins, margin.question.strict):
                return {"multipliers": encode(used)}, []
        except (Undecidable, Undefined, ZeroDivisionError):
            margins = []
        coordinate, at = guide.cut(box, margins)
        return {"cut": coordinate, "at": encode(at)}, _halves(box, coordinate, at)

    return settle


def _replayed(margin: Margin, document: Mapping[str, Any]) -> _Settle:
    listed, decoder = expect(document.get("steps"), list, "the steps of a proof"), Decoder()
    if len(listed) > MAX_STEPS:
        raise InputError(f"The certificate has {len(listed)} steps; the limit is {MAX_STEPS}.")
    steps = (expect(step, dict, "a step of a proof") for step in listed)

    def settle(box: Box) -> tuple[dict[str, Any], list[Box]]:
        if (step := next(steps, None)) is None:
            raise Unproved("its boxes do not cover all the parameters")
        if "cut" in step:
            coordinate = expect(step["cut"], str, "the coordinate of a cut")
            return step, _halves(box, coordinate, _rational(decoder, step.get("at")))
        tables = iter(expect(step.get("multipliers"), list, "a box's multipliers"))
        margins = margin.on(box, lambda program, frame: _read_multipliers(decoder, tables))
        if not _are_positive(margins, margin.question.strict):
            raise Unproved("the bound is not established on one of its boxes")
        return step, []

    return settle


def _are_positive(margins: Sequence[Number], strict: bool) -> bool:
    finite = [x for x in margins if not is_infinite(x)]
    lows = [ends(x)[0] for x in finite] + [x.sign for x in margins if is_infinite(x)]
    return all(low > 0 if strict else low >= 0 for low in lows)


def _halves(box: Box, coordinate: str, at: fmpq) -> list[Box]:
    if coordinate not in box or not box[coordinate][0] < at < box[coordinate][1]:
        raise Unproved("one of its cuts is not inside its box")
    low, high = box[coordinate]
    return [{**box, coordinate: half} for half in ((low, at), (at, high))]


def _rational(decoder: Decoder, text: Any) -> fmpq:
    if not isinstance(value := decoder.number(text), fmpq):
        raise Unproved(f"it has {text[:40]} where a rational number is needed")
    return value


def _read_multipliers(decoder: Decoder, tables: Iterator[Any]) -> Varying:
    table = expect(next(tables, {}), dict, "a program's multipliers")
    rows = {name: expect(row, list, "a multiplier") for name, row in table.items()}
    return {name: [_rational(decoder, text) for text in row] for name, row in rows.items()}


def _account(outer: Box, steps: Sequence[Mapping[str, Any]]) -> list[str]:
    ranges = [f"{float(low):.6g} <= {c} <= {float(high):.6g}" for c, (low, high) in outer.items()]
    count = sum("cut" not in step for step in steps)
    return [
        f"The hypotheses keep the coordinates within {', '.join(ranges) or 'no bounded range'}.",
        f"That range is cut into {count} {'box' if count == 1 else 'boxes'}.",
        "On each box, multipliers that are quadratic in the coordinates bound every linear program "
        "by weak duality, and ball arithmetic shows that the bound stays within the claim.",
    ]
