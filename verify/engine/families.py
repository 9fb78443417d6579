"""Answer most points of a sweep from a few, by checking each witness and dual for a family."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from flint import fmpq

from verify.arithmetic import Number, exp
from verify.channel.entries import exact_value
from verify.checker.evidence import Evidence
from verify.checker.points import PointEvidence
from verify.checker.symbolic.field import Field
from verify.checker.traced import Family, Logarithm, NotRational, Tape
from verify.checker.vertices import vertex
from verify.errors import InputError, Rejected, Undecidable
from verify.language.statement import Point, Statement
from verify.model.instance import Instance
from verify.reductions.program import Program, Solution
from verify.reductions.question import Question, questions
from verify.solvers.completion import completed
from verify.solvers.linear import solve
from verify.solvers.points import logarithmic_names
from verify.solvers.witnesses import witnesses

_MAX_FAMILIES = 40
_MAX_FAILURES = 3
_MAX_COLUMNS = 10
_FAILURES = (NotRational, Rejected, Undecidable, ArithmeticError)


class Families:
    """The worst cases of a statement whose coordinates are the swept names."""

    def __init__(self, statement: Statement) -> None:
        self.statement, self.question = statement, questions(statement)[0]
        self.logarithmic = logarithmic_names(self.question)
        self.known: list[Family] = []
        self.failures = _MAX_FAILURES if statement.integers else 0

    def bounds(self, point: Mapping[str, Any]) -> tuple[fmpq, fmpq] | None:
        """None where the point has to be solved on its own."""
        names = self.question.coordinates
        if point.keys() != set(names):
            return None
        try:
            values = [exact_value(point[name], name) for name in names]
            values = [
                exp(x) if n in self.logarithmic else x for n, x in zip(names, values, strict=True)
            ]
        except (InputError, Undecidable):
            return None
        for family in self.known:
            if ends := family.enclose(values):
                return ends
        if self.failures < _MAX_FAILURES and len(self.known) < _MAX_FAMILIES:
            with suppress(*_FAILURES):
                self.known.append(self._trace(values))
                return self.known[-1].enclose(values)
            self.failures += 1
        return None

    def _trace(self, values: Sequence[Number]) -> Family:
        tape, evidence = Tape(), Evidence(self.statement)
        symbols = zip(self.question.coordinates, list(map(tape.variable, values)), strict=True)
        point = {name: Logarithm(x) if name in self.logarithmic else x for name, x in symbols}
        solutions, witness = _propose(self.question, tape, point)
        evidence.consider(witness)
        multipliers = {self.question.targets[0].formula.text: [s.multipliers for s in solutions]}
        upper = evidence.examine(PointEvidence(0, point, multipliers)).upper
        if evidence.lower != upper:
            raise NotRational
        return Family.of(tape, len(values), upper)


def _propose(question: Question, tape: Tape, point: Point) -> tuple[list[Solution], Instance]:
    """The vertices that are optimal at the traced point, as functions of the parameters."""
    statement = question.statement
    solutions: list[Solution] = []
    if len(question.targets) != 1 or not question.targets[0].reduction:
        raise NotRational

    def maximise(program: Program) -> Number:
        if len(program.ceilings) > _MAX_COLUMNS or len(solutions) > _MAX_COLUMNS:
            raise NotRational
        program = program.map(lambda entry: tape.lift(entry).form)
        basis = solve(program.map(tape.at_the_point)).basis
        if not (found := vertex(program, basis, Field())):
            raise NotRational
        values, multipliers = (
            {name: tape.lift(x) for name, x in table.items()}
            for table in (found.values, found.multipliers)
        )
        solutions.append(Solution(tape.lift(found.optimum), values, multipliers, basis))
        return solutions[-1].optimum

    target, scope = question.targets[0], statement.scope(point)
    target.bound(scope, maximise)
    for witness in witnesses(target, scope, solutions):
        return solutions, completed(statement, witness.with_parameters(point))
    raise NotRational
