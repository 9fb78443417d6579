"""Points at the centres of the bumps in a formula, which a narrow dent would hide from a grid."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product

from flint import fmpq

from verify.arithmetic import Number
from verify.errors import Undecidable, Undefined
from verify.language.evaluate import Scope
from verify.language.statement import Point
from verify.language.syntax import ZERO, Node
from verify.reductions.question import Question
from verify.solvers.points import designed_points

_MOST = 12


def centres(question: Question) -> Iterator[Point]:
    """Plain points, moved to where what stands in abs(..) or (..)^2 vanishes, all at once."""
    roots: dict[str, dict[str, Number]] = {}
    for node in (*question.smaller.walk(), *(question.larger or ZERO).walk()):
        is_even = node.op == "^" and node.args[1].op == "number" and node.args[1].value in (2, 4)
        if (node.op == "abs" or is_even) and (found := _root(question, node.args[0])):
            roots.setdefault(found[0], {})[repr(found[1])] = found[1]
    choices = product(*(values.values() for values in roots.values())) if roots else ()
    moves = [dict(zip(roots, choice, strict=True)) for choice in islice(choices, _MOST)]
    points = _plain_points(question) if moves else ()
    return islice(({**point, **move} for point in points for move in moves), _MOST)


def _plain_points(question: Question) -> Iterator[Point]:
    """Those of the hypotheses alone, since a bump may be too steep to evaluate elsewhere."""
    return designed_points(replace(question, smaller=ZERO, larger=None), 8 * _MOST)


def _root(question: Question, formula: Node) -> tuple[str, Number] | None:
    """A coordinate and its value, other than 0, if the formula is linear in it alone."""
    inside = {*formula.names, *(node.text for node in formula.walk())} & {*question.coordinates}
    levels = inside - set(formula.names)
    if len(inside := levels or inside) != 1:
        return None
    with suppress(Undefined, Undecidable, LookupError, ZeroDivisionError):
        (coordinate,) = inside
        at = [Scope({coordinate: fmpq(k)})(formula) for k in range(3)]
        if at[0] != 0 and at[2] - at[1] == at[1] - at[0]:
            return coordinate, at[0] / (at[0] - at[1])
    return None
