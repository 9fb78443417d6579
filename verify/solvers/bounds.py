"""Evidence at one point: multipliers for every program, and candidates for the worst case."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from verify.arithmetic import Number, Real, is_infinite
from verify.errors import Undecidable, Undefined
from verify.language.evaluate import Scope
from verify.language.statement import Point
from verify.language.syntax import Node
from verify.model.instance import Instance
from verify.reductions.program import Multipliers, Program, Solution
from verify.reductions.question import Question, Target
from verify.solvers.completion import completed
from verify.solvers.linear import solve
from verify.solvers.simplex import rounded
from verify.solvers.witnesses import witnesses

_FAILURES = (Undecidable, Undefined, ZeroDivisionError)


class Proposal(NamedTuple):
    multipliers: dict[str, list[Multipliers]]  # by target, for each of its programs
    candidates: list[Instance]


def propose(question: Question, point: Point) -> Proposal:
    statement, multipliers = question.statement, {}
    candidates: list[Instance] = []
    scope = statement.scope(point)
    for target in question.targets:
        run = _Run(target, scope, rounded)
        with suppress(*_FAILURES):
            run.solve()
            candidates += witnesses(target, run.value, run.solutions)
        is_zero = bool(run.solutions) and run.solutions[-1].optimum == 0
        if run.has_rounded and (run.lacks_ceiling or is_zero):  # no room for a rounding error
            run = _Run(target, scope, lambda x: -rounded(-x))
            with suppress(*_FAILURES):
                run.solve()
        multipliers[target.formula.text] = [solution.multipliers for solution in run.solutions]
    parameters = {name: point[name] for name in statement.parameters}
    instances = [c.with_parameters(parameters) for c in candidates or [Instance()]]
    return Proposal(multipliers, [completed(statement, instance) for instance in instances])


@dataclass
class _Run:
    """A reduction's programs, solved in order with the coordinates rounded one way."""

    target: Target
    scope: Scope
    rounding: Callable[[Number], Number]
    solutions: list[Solution] = field(default_factory=list)
    has_rounded: bool = False
    lacks_ceiling: bool = False

    def value(self, node: Node) -> Number:
        exact = self.scope(node)
        self.has_rounded |= isinstance(exact, Real)
        return self.rounding(exact)

    def maximise(self, program: Program) -> Number:
        self.lacks_ceiling |= any(map(is_infinite, program.ceilings.values()))
        self.solutions.append(replace(solve(program), program=program))
        return self.solutions[-1].optimum

    def solve(self) -> None:
        if self.target.reduction and self.target.reduction.has_programs:
            self.target.bound(self.value, self.maximise)
