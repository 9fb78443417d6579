"""The public function that finds a worst case in closed form."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from verify.arithmetic import minimum
from verify.checker.evidence import Evidence
from verify.deadline import Deadline
from verify.engine.attempts import try_point
from verify.engine.claims import settle_claim
from verify.engine.contradictions import refuse_contradiction
from verify.engine.coverage import refuse_uncovered
from verify.engine.derive import budgets, shapes
from verify.engine.derive.covering import by_covering
from verify.engine.derive.piece import Piece, ProposedFormula, inner_points
from verify.engine.derive.result import Derivation
from verify.engine.derive.sampling import by_sampling
from verify.engine.effort import Effort
from verify.engine.gaps import look_for_a_gap
from verify.engine.provers import try_proofs
from verify.engine.settings import as_hypotheses, as_settings, as_text
from verify.engine.slips import unused_names
from verify.errors import InputError, OutOfTime, Undecidable
from verify.language.ranges import Ranges
from verify.language.reader import read_claim, read_objective
from verify.language.statement import Point, Statement
from verify.language.syntax import INFINITY, apply
from verify.lazy import late
from verify.reductions.pair_problem import PAIR_PROBLEM
from verify.reductions.question import Question, questions
from verify.reductions.rows import ROWS
from verify.results.claim import ClaimResult

_by_tangency = late("verify.engine.derive.tangency", "by_tangency")
MAX_STEPS = 4  # of a cascade; the cases multiply with each
_FIRST_POINTS = 8  # for a formula that was fitted to samples
_ROUNDS = 3  # each adds the piece that a counterexample shows to be missing
_INSTEAD = (
    "Fix some parameters, raise --seconds, ask `worst` for a number, or put a formula to `claim`."
)


def derive(
    objective: str,
    /,
    given: Iterable[str] | str = (),
    *,
    seconds: float = Effort.seconds,
    seed: int = Effort.seed,
    **values: Any,
) -> Derivation:
    """The worst case of an objective, as a formula in the parameters that are left free."""
    text, effort = as_text(objective, "objective"), Effort(seconds, seed)
    given = as_hypotheses(given)
    statement = read_objective(text, given, as_settings(values, [text, *given]))
    deadline = effort.deadline()
    try:
        with deadline:
            refuse_uncovered(statement, effort)
            return _derivation(statement, effort)
    except (Undecidable, ArithmeticError) as error:
        with suppress(OutOfTime), deadline:
            refuse_contradiction(statement)
        notes = [*unused_names(statement), f"Nothing was derived: {error}.", _INSTEAD]
        return Derivation(Evidence(statement), text, notes=notes)


def _derivation(statement: Statement, effort: Effort) -> Derivation:
    """The formula is read back from its text, and checked like any claim that a user types."""
    highest = budgets.ceilings(questions(statement)[0])
    question = questions(budgets.within(statement, highest))[0]
    missed: list[Point] = []
    for _ in range(_ROUNDS if shapes.applies(question) else 1):
        formula, pieces, notes = budgets.extended(_propose(question, effort, missed), highest)
        claim = read_claim(f"{statement.text} <= {formula}", statement.given, statement.settings)
        result = _checked(claim, effort, _FIRST_POINTS if shapes.applies(question) else 1)
        if result.verdict in ("proved", "supported"):
            _refuse_trivial(result)
            notes = [*unused_names(statement), *notes, *_caveats(result)]
            describe = partial(_in_time, pieces, effort)
            return Derivation(result.evidence, statement.text, formula, describe, notes)
        if (broken := result.evidence.counterexample) is None:
            break
        point = {p: broken.values[p] for p in statement.parameters if p in broken.values}
        missed.append({p: minimum(x, highest.get(p, x)) for p, x in point.items()})
    raise Undecidable(f"the best candidate, {formula.text[:300]}, is {result.verdict}")


def _in_time(pieces: Callable[[], Sequence[Piece]], effort: Effort) -> Sequence[Piece]:
    with Deadline(effort.seconds):
        return pieces()


def _checked(claim: Statement, effort: Effort, points: int) -> ClaimResult:
    """The claim is expected to be true and tight, so its proof comes first, with all the time."""
    evidence = Evidence(claim)
    for point in inner_points(evidence.questions[0], (), points, effort.seed):
        try_point(evidence, 0, point)
    try:
        refuse_uncovered(claim, effort, evidence.example)
    except InputError as error:
        raise Undecidable("the best candidate has no value for some parameters") from error
    if not evidence.counterexample:
        try_proofs(evidence, 0, effort.seconds)
    if evidence.proofs:
        look_for_a_gap(evidence, 0)
    return ClaimResult(evidence) if evidence.verdict == "proved" else settle_claim(claim, effort)


def _refuse_trivial(result: ClaimResult) -> None:
    """A bound that holds under no hypothesis at all is an answer only if it is attained."""
    objective, formula = result.evidence.statement.goals[0].args
    attained = [finding.is_attained for finding in result.evidence.findings]
    is_attained = result.tight or (any if formula == INFINITY else all)(attained)
    if not is_attained and Ranges(()).show(apply("<=", objective, formula)):
        raise Undecidable(f"the reductions give only the trivial bound {formula}")


def _caveats(result: ClaimResult) -> Iterator[str]:
    if result.verdict == "supported" and result.evidence.questions[0].larger != INFINITY:
        yield "The formula is certified at the points tried. Between them a piece could be missing."
    if not result.tight:
        yield "The formula is an upper bound. It was not shown to be attained everywhere."


def _propose(question: Question, effort: Effort, missed: Sequence[Point]) -> ProposedFormula:
    if missing := [target.formula.text for target in question.targets if not target.reduction]:
        raise Undecidable(f"no reduction bounds {', '.join(missing)} under these hypotheses")
    for steps in question.statement.steps:
        if steps.op != "number" or steps.value > MAX_STEPS:
            raise Undecidable(f"a cascade needs a given number of steps, at most {MAX_STEPS}")
    if shapes.applies(question):
        return by_sampling(question, effort, missed)
    found = _by_tangency(question, effort) if _is_about_a_pair(question) else None
    return found or by_covering(question, effort.seconds)


def _is_about_a_pair(question: Question) -> bool:
    bounded = [(t.formula, t.reduction) for t in question.targets]
    return bounded in ([(question.smaller, PAIR_PROBLEM)], [(question.smaller, ROWS)])
