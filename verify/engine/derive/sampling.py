"""Collect the pieces of an f-divergence's worst case from points, where z3 cannot cover them.

With logarithms or roots in the objective, the region of a basis is not polynomial. So a piece that
is the worst case only between the points can be missed, and the checker's verdict says so.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from verify.arithmetic import is_infinite
from verify.checker.evidence import Evidence
from verify.checker.points import Finding
from verify.checker.regions import symbolic_scope
from verify.checker.symbolic.cases import Branch, each_case
from verify.checker.symbolic.term import as_logic
from verify.deadline import Deadline
from verify.engine.attempts import try_point
from verify.engine.derive.lattice import MAX_PIECES, fit
from verify.engine.derive.piece import (
    Extremal,
    Piece,
    ProposedFormula,
    Where,
    compared,
    inner_points,
    witness_of,
)
from verify.engine.derive.shapes import piece_at
from verify.engine.effort import Effort
from verify.errors import Undecidable, Undefined
from verify.language.statement import Point
from verify.language.syntax import INFINITY, Node, apply
from verify.reductions.question import Question
from verify.reductions.terms import is_rational
from verify.results.algebra import length
from verify.results.conditions import Describer
from verify.results.typical import typical
from verify.results.witness import assignments
from verify.solvers.points import designed_points

_POINTS = 40
_INFINITE = "The bound is infinite at a typical point. On an edge it may be finite."


def by_sampling(
    question: Question, effort: Effort, missed: Sequence[Point] = ()
) -> ProposedFormula:
    """`missed` are points at which an earlier proposal was too small."""
    evidence, deadline = Evidence(question.statement), Deadline(effort.seconds)
    points = [*inner_points(question, (), _POINTS, effort.seed), *missed]
    points += designed_points(question, _POINTS // 2, effort.seed)
    findings: list[Finding] = []
    found: dict[Node, list[Extremal]] = {}
    for finding in filter(None, (try_point(evidence, 0, point) for point in points)):
        if is_infinite(finding.upper) and not findings:
            piece = Piece(INFINITY, [()], [], partial(witness_of, evidence, finding))
            return ProposedFormula(INFINITY, [piece].copy, [_INFINITE])
        if not is_infinite(finding.upper):
            findings.append(finding)
            if all(_side(formula, finding) != 0 for formula in found):
                found.setdefault(*piece_at(question, finding.point, effort.seconds))
        if len(found) > MAX_PIECES or deadline.has_passed:
            raise Undecidable(
                f"the time or the limit on pieces was reached, with {len(found)} found"
            )
    return _joined(evidence, found, findings, effort.seconds)


def _side(formula: Node, finding: Finding) -> int | None:
    """Whether a formula is above the worst case at a point, equal to it, or below it."""
    with suppress(Undefined, Undecidable):
        return compared(finding.question.statement.scope(finding.point)(formula), finding.upper)
    return None


def _joined(
    evidence: Evidence, found: dict[Node, list[Extremal]], findings: list[Finding], seconds: float
) -> ProposedFormula:
    nodes = sorted(found, key=length)
    sides = [[_side(node, finding) for node in nodes] for finding in findings]
    samples = [[side or 0 for side in row] for row in sides if None not in row]
    if not samples or (lattice := fit(samples, range(len(nodes)))) is None:
        raise Undecidable(f"no max or min of the {len(nodes)} pieces found is the worst case")
    formula = lattice.build(nodes.__getitem__, lambda op, parts: apply(op, *parts))
    regions = _regions(evidence.questions[0], formula, [nodes[i] for i in lattice.used], seconds)
    pieces = []
    for index, where in zip(lattice.used, regions, strict=True):
        met = (finding for finding, row in zip(findings, sides, strict=True) if row[index] == 0)
        witness = partial(witness_of, evidence, typical(met))
        pieces.append(Piece(nodes[index], where, found[nodes[index]], witness))
    gaps = [f.point for f in findings if _side(formula, f) is None]
    notes = [
        f"The formula has no value at some points, such as {assignments(p)}." for p in gaps[:1]
    ]
    return ProposedFormula(formula, [piece for piece in pieces if piece.where].copy, notes)


def _regions(question: Question, formula: Node, pieces: list[Node], seconds: float) -> list[Where]:
    """Where the formula takes each piece: as sign conditions if the pieces are rational."""
    equations = [apply("==", piece, formula) for piece in pieces]

    def described(branch: Branch) -> list[Where]:
        scope, describer = symbolic_scope(question, branch), Describer(branch)
        with branch.reading_the_statement():
            regions = [as_logic(scope.truth(equation)) for equation in equations]
        return [list(map(describer.relations, part)) for part in describer.partition(regions)]

    if len(pieces) == 1:
        return [[()]]
    with suppress(Undecidable):
        if is_rational(question.smaller) and len(cases := list(each_case(described, seconds))) == 1:
            return cases[0]
    return [[[equation]] for equation in equations]
