"""The worst case of a pair problem, from multipliers that are formulas or from a curve of events.

The formulas come from tangency. One that has a free variable, such as the place of a range, is
taken where its derivative vanishes. A formula is kept if it is the worst case at every point tried.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from verify.checker import regions
from verify.checker.calculus.domain import Domain, domain_of
from verify.checker.calculus.reduced import RealStatement, ReducedFormulas, in_the_case
from verify.checker.evidence import Evidence
from verify.checker.pairs.event import EventBound
from verify.checker.pairs.multipliers import PairDual
from verify.checker.pairs.routes import ROUTES, Setting, Subject, subjects
from verify.checker.points import Finding
from verify.checker.symbolic.cases import Branch, each_case
from verify.engine.attempts import try_point
from verify.engine.derive.piece import Piece, ProposedFormula, compared, inner_points, witness_of
from verify.engine.effort import Effort
from verify.errors import Undecidable, Undefined
from verify.language.syntax import Node, apply
from verify.reductions.question import Question
from verify.results.calculus.readable import readable
from verify.results.typical import typical
from verify.solvers.calculus.options import FAILURES
from verify.solvers.pair_proofs.algebra import stationary
from verify.solvers.pair_proofs.multipliers import dual_choices

_POINTS = 8


def by_tangency(question: Question, effort: Effort) -> ProposedFormula | None:
    evidence, points = (
        Evidence(question.statement),
        inner_points(question, (), _POINTS, effort.seed),
    )
    findings = [finding for point in points if (finding := try_point(evidence, 0, point))]
    for formula in _formulas(question, effort.seconds) if findings else ():
        if all(_is_the_worst_case(formula, finding) for finding in findings):
            piece = Piece(formula, [()], [], partial(witness_of, evidence, typical(findings)))
            return ProposedFormula(formula, [piece].copy)
    return None


def _is_the_worst_case(formula: Node, finding: Finding) -> bool:
    with suppress(Undefined, Undecidable):
        value = finding.question.statement.scope(finding.point)(formula)
        return compared(value, finding.upper) == 0
    return False


def _formulas(question: Question, seconds: float) -> Iterator[Node]:
    for route in ROUTES:
        for subject in subjects(question, route):
            for found in each_case(partial(_in_a_case, question, subject, route), seconds):
                yield from (x for x in found if set(x.names) <= {*question.statement.parameters})


def _in_a_case(question: Question, subject: Subject, name: str, branch: Branch) -> list[Node]:
    region = regions.Region(question, branch, regions.symbolic_scope(question, branch))
    write = ReducedFormulas(region, regions.with_targets(region))
    if (route := Setting(question, write).route(subject, name)) is None or route.value is None:
        return []
    statement = in_the_case(region, write, apply("<=", route.value, route.value), ())
    found = (
        _of_events(route, statement)
        if isinstance(route, EventBound)
        else _of_duals(route, statement)
    )
    return list(found)


def _of_duals(dual: PairDual, statement: RealStatement) -> Iterator[Node]:
    domain = domain_of([*statement.hypotheses, *dual.letter.existing], statement.integers)
    free = [relation.args[0].text for relation in dual.letter.existing[:1]]
    for choice in dual_choices(dual, statement) if dual.letter.variables else ():
        with suppress(*FAILURES):
            yield from _largest(domain, dual.step(statement, choice).shown["bound"], free)


def _of_events(event: EventBound, statement: RealStatement) -> Iterator[Node]:
    domain, value = domain_of(statement.hypotheses, statement.integers), event.attained()[0]
    for q, limits in event.shifts().values():
        for p in (limit.args[1] for limit in limits if value):
            assert value
            with suppress(*FAILURES):
                on_the_curve = value.substitute({event.p.text: p, event.q.text: q})
                yield from _largest(domain, on_the_curve, [event.z.text])


def _largest(domain: Domain, formula: Node, free: list[str]) -> Iterator[Node]:
    if not free:
        yield readable(formula, domain)
    for x in free:
        for root in stationary(domain, formula, x):
            yield readable(formula.substitute({x: root}), domain)
