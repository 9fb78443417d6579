"""Propose two letters, as formulas, on which a proved bound is an equality.

Each route leaves a curve of pairs. The bound touches it where the target is stationary, or else
where the target has the bound's value.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import cycle, islice

from verify.checker.calculus import JSON
from verify.checker.calculus.domain import Domain, domain_of
from verify.checker.calculus.reduced import RealStatement
from verify.checker.pairs import PairCase, Taken
from verify.checker.pairs.attained import Masses, has_free_alphabets, level_names, on_two_letters
from verify.checker.pairs.event import EventBound
from verify.checker.pairs.multipliers import PairDual
from verify.deadline import Deadline, time_left
from verify.language.building import minus, over, times
from verify.language.evaluate import Scope
from verify.language.statement import Point
from verify.language.syntax import ONE, ZERO, Node, in_order
from verify.reductions.question import Question
from verify.solvers.calculus.options import FAILURES
from verify.solvers.pair_proofs.algebra import plainer, solutions, stationary
from verify.solvers.points import designed_points

_POINTS, _SECONDS, _ROUNDING = 4, 1.0, 1e-7


def find_instance(question: Question, cases: Sequence[PairCase]) -> JSON | None:
    if question.strict or not has_free_alphabets(question.statement):
        return None
    with suppress(*FAILURES), Deadline(min(_SECONDS, time_left() / 2)):
        points = list(islice(designed_points(question, 2 * _POINTS, plain=1), _POINTS))
        pairs = (x for case in cases for taken in case.taken for x in _pairs(taken, case.statement))
        for masses in (found for pair in pairs for found in _objects(question, *pair)):
            hits = sum(_seems_attained(question, masses, point) for point in points)
            if hits > len(points) / 2:  # rounding may spoil a point at the boundary
                return {key: [x.text for x in found] for key, found in masses.items()}
    return None


def _pairs(taken: Taken, statement: RealStatement | None) -> Iterator[tuple[Node, Node]]:
    assert statement
    domain = domain_of(statement.hypotheses, statement.integers)
    with suppress(*FAILURES):
        if isinstance(route := taken.route, EventBound):
            pairs = _on_an_event(route, statement, domain)
        else:
            pairs = _at_the_ends(route, taken.step.shown["bound"], statement)
        yield from ((plainer(domain, p), plainer(domain, q)) for p, q in pairs)


def _on_an_event(
    event: EventBound, statement: RealStatement, domain: Domain
) -> Iterator[tuple[Node, Node]]:
    p, q, value = event.p, event.q, event.attained()[0]
    if not (value and event.value and p.names and q.names):
        return
    for mass, (_, most) in event.shifts().values():
        on_the_curve = value.substitute({p.text: most.args[1], q.text: mass})
        for z in stationary(domain, on_the_curve, event.z.text):
            yield most.args[1].substitute({event.z.text: z}), mass.substitute({event.z.text: z})
    for pair in ((p, minus(ONE, p)), (p, ZERO), (ONE, p)):
        reached = value.substitute({p.text: pair[0], q.text: pair[1]})
        left, right = (x.substitute({event.value.text: reached}) for x in statement.goal.args)
        for root in solutions(domain, left, right, p.text):
            yield pair[0].substitute({p.text: root}), pair[1].substitute({p.text: root})


def _at_the_ends(
    dual: PairDual, bound: Node, statement: RealStatement
) -> Iterator[tuple[Node, Node]]:
    """One letter at each end of the likelihood ratio's range."""
    (low, high), existing = dual.letter.ends, dual.letter.existing
    if high is None:
        return
    q = over(minus(ONE, low), minus(high, low))
    if not existing:
        yield times(high, q), q
    for s in (relation.args[0].text for relation in existing[:1]):
        domain = domain_of([*statement.hypotheses, *existing], statement.integers)
        for root in stationary(domain, bound, s):
            yield times(high, q).substitute({s: root}), q.substitute({s: root})


def _objects(question: Question, p: Node, q: Node) -> Iterator[Masses]:
    """The pair as the rows of a mechanism on two point masses, or else as the distributions."""
    axes = question.statement.alphabets.axes
    rows = {key: [p, q] for key in axes if axes[key][1:]}
    names, masses = [key for key in axes if key not in rows], [ONE, ZERO] if rows else [p, q]
    for order in (masses, masses[::-1]):
        yield rows | {key: [mass] for key, mass in zip(names, cycle(order))}


def _seems_attained(question: Question, masses: Masses, point: Point) -> bool:
    assert question.larger
    with suppress(*FAILURES, LookupError, ValueError):
        at = Scope({key: float(x) for key, x in point.items()}, lift=float)
        scope = on_two_letters(question, masses, at)
        bounds = (pair for h in question.statement.hypotheses for pair in in_order(h))
        equal = [(scope(level), at(level)) for level in level_names(question)]
        equal.append((scope(question.smaller), scope(question.larger)))
        return all(scope(x) <= scope(y) + _ROUNDING for x, y in bounds) and all(
            math.isclose(x, y, rel_tol=_ROUNDING, abs_tol=_ROUNDING) for x, y in equal
        )
    return False
