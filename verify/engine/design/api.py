"""The best mechanism for a task: solvers propose it with multipliers, and the checker decides."""

from collections.abc import Iterable
from typing import Any

from flint import fmpq

from verify.arithmetic import Number, is_infinite
from verify.checker.evidence import Evidence
from verify.checker.points import PointEvidence
from verify.checker.sizes import covering_points
from verify.engine.attempts import offer
from verify.engine.design.reading import read_request, require_classes
from verify.engine.design.result import Design
from verify.engine.effort import Effort
from verify.engine.settings import as_hypotheses, as_text
from verify.errors import InputError, Rejected, Undecidable, Undefined
from verify.language.evaluate import constant
from verify.language.statement import Point
from verify.language.syntax import K, Node
from verify.model.instance import Instance
from verify.progress import progress
from verify.reductions.design import REDUCTIONS
from verify.reductions.design.privacy import short_rational
from verify.reductions.design.task import DesignProgram
from verify.reductions.program import Program, Solution
from verify.reductions.question import Question, Target
from verify.reductions.registry import special
from verify.solvers.completion import completed
from verify.solvers.design import solve_design
from verify.solvers.design.budget import Budget
from verify.solvers.linear import solve
from verify.solvers.witnesses.designs import of_design

_BITS = 64


def design(
    objective: str,
    /,
    given: Iterable[str] | str = (),
    *,
    seconds: float = Effort.seconds,
    seed: int = Effort.seed,
    **values: Any,
) -> Design:
    """The mechanism of largest divergence or mutual information, or least loss or variance.

    Each keyword fixes a name to a number, a formula, an array or a file.
    """
    effort = Effort(seconds, seed)
    request = read_request(as_text(objective, "objective"), as_hypotheses(given), values)
    evidence = Evidence(request.statement)
    point = _point(evidence.questions[0], request.text)
    try:
        with progress("designing", effort.seconds) as advance:
            _settle(evidence, point, budget := Budget(effort.seconds, effort.seed, advance))
            ran_out = not budget.left
    except (Undecidable, Undefined, Rejected) as error:
        raise InputError(
            f"'{objective[:80]}' cannot be designed for: {error}. Change it."
        ) from error
    return Design(evidence, request, ran_out)


def inside(value: Number) -> Number:
    """A number rounded down, so that a mechanism built on it stays in its class."""
    return short_rational(value, -1, _BITS)


def _point(question: Question, text: str) -> Point:
    """The value of `outputs` at which one bound covers all, if the question has that name."""
    targets = question.targets
    require_classes(question, any(target.formula.op.endswith("loss") for target in targets))
    if len(targets) != 1 or not _is_designable(question, targets[0]):
        raise InputError(
            f"'{text[:80]}' is not an objective of a design. Give an f-divergence such as "
            "KL(KP, KQ), MI(P, K), variance(P, K), loss(P, K, L) or worst_loss(K, L), with "
            "rational data."
        )
    if not (points := covering_points(question)) or points[1:]:
        raise InputError(
            "The hypotheses on `outputs` must allow a largest whole number, at least 2. "
            "Write, for example, 'outputs <= 4'."
        )
    return points[0]


def _is_designable(question: Question, target: Target) -> bool:
    """Whether the objective is a positive multiple of something that a design maximises."""
    goal = question.smaller
    inner = next(special(target.maximised, question.facts), None)  # the pair problem runs it too
    if inner not in REDUCTIONS or target.negated != (goal.op == "neg"):
        return False
    goal = goal.args[0] if target.negated else goal
    while goal != target.formula and goal.op in ("*", "/"):
        goal, scale = goal.args if goal.op == "/" or goal.args[0].objects else goal.args[::-1]
        if scale.objects or scale.names or not constant(scale) > 0:
            return False
    return goal == target.formula


def _settle(evidence: Evidence, point: Point, budget: Budget) -> None:
    question, scope = evidence.questions[0], evidence.statement.scope(point)
    target, solutions = question.targets[0], list[Solution]()

    def value(node: Node) -> Number:
        return inside(scope(node))

    def maximise(program: Program) -> Number:
        if isinstance(program, DesignProgram):
            solutions.append(solve_design(program, budget))
        else:
            solutions.append(solve(program))
        return solutions[-1].optimum

    target.bound(value, maximise)
    for found in of_design(target.maximised, question.facts, value, solutions):
        _consider(evidence, found, point)
    if evidence.example is None:
        raise Rejected("no mechanism was found at which it has a value")
    if target.formula.op == "variance" and is_infinite(evidence.example(target.formula)):
        raise Rejected(
            "no mechanism with an unbiased estimate was found. That needs a privacy level above 0, "
            "and an output for each input, or one more than there are independent queries"
        )
    multipliers = {target.formula.text: [solution.multipliers for solution in solutions]}
    evidence.examine(PointEvidence(0, point, multipliers), evidence.example)


def _consider(evidence: Evidence, found: Instance, point: Point) -> None:
    """With the outputs that it has, or else with as many as the hypotheses allow."""
    for sizes in (dict.fromkeys(point, fmpq(len(found[K.text][0]))), point):
        if offer(evidence, [completed(evidence.statement, found.with_parameters(sizes))]):
            return
