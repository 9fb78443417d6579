"""A box that holds every point of the coordinates that the hypotheses allow."""

from contextlib import suppress

from flint import fmpq

from verify.arithmetic import INF, Interval, Number, above, below, is_infinite
from verify.arithmetic.binary import bits_below
from verify.checker.boxes.cover import Box
from verify.errors import Undecidable, Undefined
from verify.language.syntax import Node
from verify.language.vocabulary import natural_range
from verify.reductions.question import Question

_BITS = 40
_ROUNDS = 3


def outer_box(question: Question) -> Box:
    """The coordinates with a bounded range. Their ends are dyadic, so balls hold them exactly."""
    intervals = {name: Interval(-INF, INF) for name in question.statement.parameters}
    intervals |= {level.text: Interval(*natural_range(level)) for level in question.levels}
    for relation in question.filters * _ROUNDS:
        smaller, larger = relation.args[::-1] if relation.op.startswith(">") else relation.args
        _narrow(question, intervals, smaller, larger)
        if relation.op == "==":
            _narrow(question, intervals, larger, smaller)
    finite = {c: s for c, s in intervals.items() if not (is_infinite(s.low) or is_infinite(s.high))}
    return {c: (_dyadic_below(s.low), -_dyadic_below(-s.high)) for c, s in finite.items()}


def _narrow(
    question: Question, intervals: dict[str, Interval], smaller: Node, larger: Node
) -> None:
    """Use smaller <= larger, where a side is a coordinate or the exponential of one."""
    for side, other in ((smaller, larger), (larger, smaller)):
        coordinate = side.args[0] if side.op == "exp" else side
        if coordinate.text not in intervals or question.statement.objects.keys() & other.objects:
            continue
        with suppress(Undecidable, Undefined):
            limit, old = (
                Interval.of(question.statement.scope(intervals)(other)),
                intervals[coordinate.text],
            )
            limit = limit if coordinate is side else limit.log()
            intervals[coordinate.text] = (
                Interval(old.low, min(old.high, above(limit)))
                if side is smaller
                else Interval(max(old.low, below(limit)), old.high)
            )


def _dyadic_below(value: Number) -> fmpq:
    return bits_below(below(value), _BITS)
