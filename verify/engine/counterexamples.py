"""Trade a counterexample for one with finite sides, few letters and short numbers."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice

from verify.arithmetic import is_infinite, to_text
from verify.checker.evidence import Evidence
from verify.checker.witness import admit, broken_goal
from verify.engine.effort import Effort
from verify.errors import Rejected
from verify.language.parser import parse_expression
from verify.language.statement import Statement
from verify.language.syntax import INFINITY, apply, name
from verify.model.instance import Instance, stages_of
from verify.model.repeated import times_of
from verify.reductions.question import Question
from verify.solvers.points import designed_points
from verify.solvers.search.run import Search
from verify.solvers.search.scoring import FAILURES
from verify.solvers.search.shrink import refitted, shrunk
from verify.solvers.search.simpler import complexity, longest, softened
from verify.solvers.search.space import Space

_WORK = 700  # for each further search
_PLAIN_POINTS = 2
_LONG = 12  # characters in a number, or letters in the alphabets


def simplify_counterexample(evidence: Evidence, effort: Effort) -> None:
    """One that is beyond the range of floats is left as it is."""
    with suppress(*FAILURES):
        evidence.consider(_simplest(evidence, effort))


def _simplest(evidence: Evidence, effort: Effort) -> Instance:
    assert evidence.counterexample
    assert evidence.broken_goal
    statement, sides = evidence.statement, set(evidence.broken_goal.args)
    question = next(q for q in evidence.questions if {q.smaller, q.larger} == sides)
    space, best = Space(question), evidence.counterexample.instance
    if any(times_of(stages_of(matrix)[-1]) > 1 for matrix in best.mechanisms.values()):
        return best  # the search cannot rebuild a long cascade
    accepts = partial(_breaks, statement, True)
    if not accepts(best) and INFINITY not in sides:
        nearby = (
            version for soft in softened(best, space.free) for version in refitted(space, soft)
        )
        best = next(filter(accepts, chain(nearby, _search(question, effort, [best]))), best)
    if not accepts(best):
        accepts = partial(_breaks, statement, False)
    best = shrunk(space, best, accepts)
    for pinned in _at_plain_parameters(space, effort):
        if max(longest(best), complexity(best)[0]) <= _LONG:
            break
        if other := next(filter(accepts, _search(pinned, effort)), None):
            best = min(best, shrunk(space, other, accepts), key=complexity)
            break
    return best


def _breaks(statement: Statement, must_be_finite: bool, instance: Instance) -> bool:
    with suppress(Rejected):
        scope = admit(statement, instance)
        if goal := broken_goal(statement, scope):
            return not must_be_finite or not any(is_infinite(scope(side)) for side in goal.args)
    return False


def _search(
    question: Question, effort: Effort, hints: Iterable[Instance] = ()
) -> Iterator[Instance]:
    yield from Search(question, effort.seed, hints, finite=True).run(_WORK, effort.seconds)


def _at_plain_parameters(space: Space, effort: Effort) -> Iterator[Question]:
    """The question again, with the parameters that shape the instance held at plain values."""
    question, statement = space.question, space.statement
    points = designed_points(question, effort.points, effort.seed) if space.early else ()
    for point in islice(points, _PLAIN_POINTS):
        pins = [
            apply("==", name(free.name), parse_expression(to_text(point[free.name]), "value"))
            for free in space.early
        ]
        yield replace(
            question, statement=replace(statement, hypotheses=(*statement.hypotheses, *pins))
        )
