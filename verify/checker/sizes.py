"""The alphabet sizes that a worst case has to cover when the hypotheses leave them open."""

from itertools import product
from math import prod

from flint import fmpq

from verify.arithmetic import INF, above, is_infinite
from verify.language.evaluate import constant
from verify.language.statement import Point
from verify.language.syntax import SIZES, Node
from verify.reductions.question import Question

MAX_SIZES = 2_000
LEMMAS = {
    "more-inputs": "A further input that copies a row and has no mass changes no divergence and "
    "keeps LDP and PML, so the largest input alphabet allowed is the worst."
}


def covering_points(question: Question) -> list[Point] | None:
    """Points whose largest upper bound is an upper bound overall, or None if there are none."""
    ranges = []
    for coordinate in question.coordinates:
        limits = [n for f in question.filters if (n := _size_limit(f, coordinate)) is not None]
        if coordinate not in SIZES or not limits:
            return None
        grows = grows_with_inputs if coordinate == "inputs" else grows_with_outputs
        is_alone = all(f.names == (coordinate,) for f in question.filters if coordinate in f.names)
        least = min(limits) if is_alone and grows(question) else 2
        ranges.append(range(least, min(limits) + 1))
    if prod(r.stop - r.start for r in ranges) > MAX_SIZES:
        return None
    points = [
        dict(zip(question.coordinates, map(fmpq, ns), strict=True)) for ns in product(*ranges)
    ]
    scopes = map(question.statement.scope, points)
    return [scope.values for scope in scopes if all(map(scope.satisfies, question.filters))] or None


def grows_with_inputs(question: Question) -> bool:
    """Copying a row adds c (v - m) >= 0 to each least output mass, so it can only lower PML.

    Nothing else but minp and the name `inputs` itself can tell that the copy is there.
    """
    facts = question.facts
    watched = [question.smaller, *(formula for fact in facts.lower for formula in fact)]
    sensitive = any(node.op in ("minp", "PML") for formula in watched for node in formula.walk())
    watched += [formula for fact in (*facts.upper, *facts.compound) for formula in fact]
    named = any("inputs" in formula.names for formula in watched)
    is_plain = question.statement.alphabets.is_standard and not sensitive and not named
    return "inputs" in question.coordinates and is_plain


def grows_with_outputs(question: Question) -> bool:
    """A design's bound for m outputs covers every smaller number, as it uses m only as a cap."""
    facts = (*question.facts.upper, *question.facts.lower, *question.facts.compound)
    named = [question.smaller, *(formula for fact in facts for formula in fact)]
    is_design = all(t.reduction and t.reduction.caps_outputs for t in question.targets)
    return (
        bool(question.targets)
        and is_design
        and question.statement.alphabets.is_standard
        and not any("outputs" in f.names for f in named)
    )


def _size_limit(relation: Node, size: str) -> int | None:
    """The largest size that `size <= k`, `c <= 1/size` or `c*size <= 1` leaves."""
    left, right = relation.args[::-1] if relation.op.startswith(">") else relation.args
    if relation.names != (size,) or relation.objects:
        return None
    if left.text == size and not right.names:
        limit = constant(right)
    elif right.text == f"1/{size}" and not left.names and constant(left) > 0:
        limit = 1 / constant(left)
    elif left.op == "*" and left.args[1].text == size and not (left.args[0].names or right.names):
        limit = constant(right) / constant(left.args[0]) if constant(left.args[0]) > 0 else INF
    else:
        return None
    if is_infinite(limit := above(limit)):
        return None
    return int(limit.ceil()) - 1 if relation.op in ("<", ">") else int(limit.floor())
