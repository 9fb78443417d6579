"""Run the search on a statement, and say what it saw."""

from collections.abc import Iterator
from contextlib import suppress

from verify.arithmetic import is_infinite
from verify.checker.evidence import Evidence
from verify.engine.effort import Effort
from verify.errors import Rejected, Undecidable, Undefined
from verify.model.instance import Instance
from verify.results.numbers import decimal
from verify.results.witness import assignments
from verify.solvers.bounds import propose
from verify.solvers.search.precision import EXACT
from verify.solvers.search.run import Search
from verify.solvers.search.starts import MAX_OUTPUTS

_HINTS = 6


def start_search(evidence: Evidence, goal: int, effort: Effort) -> Search:
    return Search(evidence.questions[goal], effort.seed, _hints(evidence, goal))


def _hints(evidence: Evidence, goal: int) -> Iterator[Instance]:
    """The worst cases of the relaxed question, where its bound leaves room for a violation."""
    open_points = [finding for finding in evidence.at(goal) if not finding.agrees]
    for finding in open_points[:_HINTS]:
        with suppress(Rejected, Undecidable, Undefined):
            yield from propose(evidence.questions[goal], finding.point).candidates


def what_was_searched(search: Search, effort: Effort) -> str:
    inputs, outputs = (_sizes([shape[axis] for shape in search.shapes]) for axis in (0, 1))
    alphabets = " and ".join(
        f"{n} {which}" for n, which in ((inputs, "inputs"), (outputs, "outputs")) if n
    )
    cut_short = search.scorer.work < search.scorer.allowance
    return (
        f"searched {search.scorer.evaluations:,} instances"
        + (f" with {alphabets}" if alphabets else "")
        + f", from seed {effort.seed}"
        + (
            f", leaving out {n:,} whose products were too large"
            if (n := search.scorer.too_large)
            else ""
        )
        + (", until the time ran out" if cut_short else "")
    )


def _sizes(sizes: list[int]) -> str:
    least, most = min(sizes, default=0), max(sizes, default=0)
    return f"{least} to {most}" if least < most else str(most or "")


def least_margin(search: Search) -> str:
    score, _, scope = search.near_miss or search.best
    question = search.space.question
    if not search.scorer.evaluations:
        return f"the search takes at most {MAX_OUTPUTS} outputs"
    if scope is None or score.fit or question.larger is None:
        return "nothing that was tried meets every hypothesis, so they may be contradictory"
    smaller, larger = scope(question.smaller), scope(question.larger)
    sides = f"{decimal(smaller)} against {decimal(larger)}"
    where = f", at {assignments(scope.values)}" if scope.values else ""
    if score.value > 0:
        return (
            f"an instance seems to break the claim, with {sides}{where}, but it could not be "
            "checked exactly: if a hypothesis is an equation, give it as a narrow range"
        )
    if is_infinite(smaller) or is_infinite(larger):
        return f"least margin seen: {sides}{where}"
    margin = EXACT.near(larger) - EXACT.near(smaller)
    shown = decimal(margin, 3) if abs(margin) > EXACT.noise else "0"
    return f"least margin seen: {shown}, with {sides}{where}"


def what_would_help(evidence: Evidence, goal: int) -> str:
    question, statement = evidence.questions[goal], evidence.statement
    unbounded = [target.formula.text for target in question.targets if target.reduction is None]
    steps = []
    if question.coordinates and statement.parameters:
        steps.append(f"fix {', '.join(statement.parameters)} with --set")
    if statement.mentions - statement.objects.keys() and not statement.size("inputs"):
        steps.append("fix small alphabets, as in --given 'inputs == 2', for a direct proof")
    steps.append("search longer with --seconds, or elsewhere with --seed")
    reason = f"no reduction bounds {', '.join(unbounded)} here; " if unbounded else ""
    return f"{reason}what may help: {'; or '.join(steps)}"
