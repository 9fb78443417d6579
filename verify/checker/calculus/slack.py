"""The step for a claim with slack throughout a bounded range: Taylor models on boxes."""

from collections.abc import Callable
from contextlib import suppress

from verify.arithmetic import Number
from verify.checker.boxes.cover import Box, Step, follow, rational
from verify.checker.boxes.paths import each_path
from verify.checker.boxes.taylor import Frame, ends
from verify.checker.calculus.steps import JSON, Claim, Inference, require, variable
from verify.checker.exact_text import Decoder, expect
from verify.errors import Rejected, Undecidable, Undefined
from verify.language.evaluate import Scope
from verify.language.syntax import Node, apply, number


def boxes(claim: Claim, step: JSON) -> Inference:
    """The domain lies in a range, and on each of its boxes the margin or a hypothesis has a sign.

    A Taylor model encloses a normal form wherever that is defined, and so throughout the domain.
    """
    outer, decoder = {}, Decoder()
    for key, pair in expect(step.get("range"), dict, "a range").items():
        if len(expect(pair, list, "the ends of a range")) != 2:
            raise Rejected("a range has two ends")
        x, (low, high) = variable(key), (rational(decoder, end) for end in pair)
        require(claim.domain, apply("<=", number(low), x))
        require(claim.domain, apply("<=", x, number(high)))
        outer[x.text] = low, high
    steps = follow(outer, margins_of(claim), claim.strict, step.get("steps"))
    return Inference(shown={"range": outer, "steps": steps})


def margins_of(claim: Claim) -> Callable[[Box, Step], list[Number]]:
    margin = claim.domain.simplify(claim.margin)

    def on(box: Box, step: Step) -> list[Number]:
        if not set(margin.names) <= box.keys():
            raise Rejected("its boxes leave a variable without bounds")
        runs = each_path(lambda path: on_path(box, Frame(len(box), path)))
        return [found for run in runs for found in run]

    def on_path(box: Box, frame: Frame) -> list[Number]:
        scope = Scope({x: frame.coordinate(offset, *box[x]) for offset, x in enumerate(box)})
        given = (f for f, _ in claim.domain.conditions if set(f.names) <= box.keys())
        return [] if any(_is_negative(formula, scope) for formula in given) else [scope(margin)]

    return on


def _is_negative(formula: Node, scope: Scope) -> bool:
    with suppress(Undecidable, Undefined):
        return bool(ends(scope(formula))[1] < 0)
    return False
