"""The guarantees that a composition has from those of its parts, as facts for every reduction.

The rows of a composition are products of rows of its parts. Those of a cascade are images of rows
of its first stage, and mixtures of rows of its second. `structure` proves how each measure here
behaves under all three.
"""

from collections.abc import Iterator, Mapping, Sequence

from verify.language.products import measure_between_rows, pair_of
from verify.language.statement import Statement
from verify.language.syntax import MECHANISM, ROWS, Node, apply
from verify.reductions.facts import Fact, of_one_stage

_RANGE = {apply("Dmax", *ROWS), apply("Dmax", *ROWS[::-1])}


def _adds(measure: Node) -> bool:
    if measure.op == "+":
        return all(map(_adds, measure.args))
    return measure.op in ("KL", "Renyi", "zCDP") or (measure.op == "Dmax" and not measure.args[2:])


def _survives_mixing(measure: Node) -> bool:
    """One divergence does, a sum of KLs is convex, and the range is a largest cross ratio.

    Any other sum may not: a mixture can take Dmax from one row and much of KL from another.
    """
    is_convex = all(node.op in ("+", "KL", "row") for node in measure.walk())
    return measure.op != "+" or is_convex or set(measure.args) == _RANGE


def _combined(measure: Node, mechanism: Node, bounds: Sequence[Node]) -> Node:
    if mechanism.op.endswith("copies"):
        times = mechanism.args[1]
        return apply("*", times if _adds(measure) else apply("sqrt", times), bounds[0])
    if _adds(measure):
        return apply("+", *bounds)
    return apply("sqrt", apply("+", *(apply("*", bound, bound) for bound in bounds)))


def _bound(measure: Node, mechanism: Node, known: Mapping[Node, Node]) -> Node | None:
    if stated := known.get(apply("between_rows", measure, mechanism)):
        return stated
    if not mechanism.op.startswith(("joint", "product", "@")):
        return None
    found = [_bound(measure, part, known) for part in mechanism.args if part.kind]
    if mechanism.op == "@":
        return found[0] or (found[1] if _survives_mixing(measure) else None)
    bounds = [bound for bound in found if bound]
    return _combined(measure, mechanism, bounds) if bounds == found else None


def _stages(mechanism: Node) -> list[Node]:
    """A cascade keeps a bound on a hockey-stick divergence from any one of these."""
    parts = mechanism.args if mechanism.op == "@" else ()
    return [stage for part in parts for stage in (part, *_stages(part))]


def of_first_stage(upper: Sequence[Fact]) -> Iterator[Fact]:
    """What `steps=` says of each stage, where processing cannot undo it."""
    for q, bound in ((of_one_stage(q), b) for q, b in upper if q.op == "over_stages"):
        if q.op == "leakage" or (q.op == "between_rows" and measure_between_rows(q)):
            yield Fact(q, bound)


def inherited(statement: Statement, upper: Sequence[Fact]) -> Iterator[Fact]:
    """For each mechanism that a goal measures, or whose outputs it does."""
    known = {q: bound for q, bound in upper if measure_between_rows(q) and not bound.objects}
    measures = dict.fromkeys(q.args[0] for q in known if q.op == "between_rows")
    nodes = (node for goal in statement.goals for node in goal.walk())
    outermost = (x for node in nodes if node.kind != MECHANISM for x in node.args)
    for mechanism in dict.fromkeys(x for x in outermost if x.kind == MECHANISM):
        for measure in (m for m in measures if _adds(m) or (pair_of(m) and m.op == "GDP")):
            quantity = apply("between_rows", measure, mechanism)
            if quantity not in known and (bound := _bound(measure, mechanism, known)):
                yield Fact(quantity, bound)
        for quantity, bound in known.items():
            if quantity.op in ("eta", "eta_TV") and quantity.args[-1] in _stages(mechanism):
                yield Fact(apply(quantity.op, *quantity.args[:-1], mechanism), bound)
