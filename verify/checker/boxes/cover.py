"""Cover a bounded range with boxes. Every proof that subdivides goes through here.

A subdivision is a list of steps, depth first. A step cuts its box in two, or else settles it.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from flint import fmpq

from verify.arithmetic import Infinity, Number, is_infinite
from verify.arithmetic.precision import working_precision
from verify.checker.boxes.taylor import ends
from verify.checker.exact_text import Decoder, encode, expect
from verify.checker.proofs import Unproved
from verify.deadline import checkpoint
from verify.errors import InputError, Undecidable, Undefined

# The ends of each coordinate's range.
Box: TypeAlias = Mapping[str, tuple[fmpq, fmpq]]
Step: TypeAlias = dict[str, Any]
# Numbers of which, at each allowed point of a box, one is at most the margin. The step has the data
# that they need, or gets it.
Margins: TypeAlias = Callable[[Box, Step], Sequence[Number]]
# A solver's hook: where to cut a box whose margins are not positive. Raises Unproved to give up.
Cut: TypeAlias = Callable[[Box, Sequence[Number]], tuple[str, fmpq]]
MAX_STEPS = 20_000  # cuts and boxes together
_PRECISION = 128


def follow(outer: Box, margins: Margins, strict: bool, listed: Any) -> list[Step]:
    """Check a subdivision from a certificate."""
    if len(expect(listed, list, "the steps of a proof")) > MAX_STEPS:
        raise InputError(f"The certificate has {len(listed)} steps; the limit is {MAX_STEPS}.")
    steps = (expect(step, dict, "a step of a proof") for step in listed)

    def settle(box: Box) -> Step:
        if (step := next(steps, None)) is None:
            raise Unproved("its boxes do not cover all the parameters")
        if "cut" not in step and not _are_positive(margins(box, step), strict):
            raise Unproved("the bound is not established on one of its boxes")
        return step

    return _walk(outer, settle)


def subdivide(outer: Box, margins: Margins, strict: bool, cut: Cut) -> list[Step]:
    """Check a subdivision that a solver makes up as it goes."""

    def settle(box: Box) -> Step:
        step: Step = {}
        try:
            if _are_positive(found := margins(box, step), strict):
                return step
        except (Undecidable, Undefined, ZeroDivisionError):
            found = []
        coordinate, at = cut(box, found)
        return {"cut": coordinate, "at": encode(at)}

    return _walk(outer, settle)


def _walk(outer: Box, settle: Callable[[Box], Step]) -> list[Step]:
    steps: list[Step] = []
    pending, decoder = [outer], Decoder()
    with working_precision(_PRECISION):
        while pending:
            checkpoint()
            if len(steps) == MAX_STEPS:
                raise Undecidable("the limit on boxes passed")
            steps.append(step := settle(box := pending.pop()))
            if "cut" in step:
                coordinate = expect(step["cut"], str, "the coordinate of a cut")
                pending += reversed(_halves(box, coordinate, rational(decoder, step.get("at"))))
    return steps


def count_boxes(steps: Sequence[Step]) -> str:
    count = sum("cut" not in step for step in steps)
    return f"{count} {'box' if count == 1 else 'boxes'}"


def _are_positive(margins: Sequence[Number], strict: bool) -> bool:
    finite = [x for x in margins if not is_infinite(x)]
    lows = [ends(x)[0] for x in finite] + [x.sign for x in margins if isinstance(x, Infinity)]
    return all(low > 0 if strict else low >= 0 for low in lows)


def _halves(box: Box, coordinate: str, at: fmpq) -> list[Box]:
    if coordinate not in box or not box[coordinate][0] < at < box[coordinate][1]:
        raise Unproved("one of its cuts is not inside its box")
    low, high = box[coordinate]
    return [{**box, coordinate: half} for half in ((low, at), (at, high))]


def rational(decoder: Decoder, text: Any) -> fmpq:
    if not isinstance(value := decoder.number(text), fmpq):
        raise Unproved(f"it has {text[:40]} where a rational number is needed")
    return value
