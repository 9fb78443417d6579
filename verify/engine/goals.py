"""The stages of the work on each inequality of a claim."""

import math
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from functools import cached_property
from itertools import islice, product, takewhile
from typing import TYPE_CHECKING

from verify.checker.evidence import Evidence
from verify.deadline import Deadline, checkpoint, time_left
from verify.engine.attempts import offer, try_point, try_without_levels
from verify.engine.effort import Effort
from verify.engine.margins import narrow_the_margin
from verify.errors import OutOfTime, Rejected
from verify.language.statement import Point, Statement
from verify.reductions.question import Question
from verify.solvers.points import designed_points

if TYPE_CHECKING:
    from verify.engine.early_refutation import EarlyRefutation
    from verify.solvers.search.run import Search

_FIRST_POINTS = 10
_POINTS_FOR_A_GAP, _COSTLY_POINTS_FOR_A_GAP = 30, 6
_COSTLY = ("pairs", "chaining", "orders")  # methods whose claims have costly points
_STARTS, _FAR_CANDIDATES = 2, 120  # witnesses to move far out, and candidates of each kind
_BRIEF_PROOF = 1.0  # seconds; four times as long for a claim that the first points support
_ON_PAIRS = 6.0  # seconds, for a proof that samples before it argues
_COST_OF_ORDERS = 8  # a point under zCDP is solved at many orders
_SHORT_SEARCH = 400  # work, for a search before any proof where the first points bound nothing


def _cost_of_a_point(question: Question) -> int:
    """A long cascade or a large given mechanism costs more at each point, so it gets fewer."""
    counts = (int(steps.value) for steps in question.statement.steps if steps.op == "number")
    entries = sum(len(row.args) for x in question.statement.objects.values() for row in x.args)
    has_orders = any("zCDP(" in quantity.text for quantity, _ in question.facts.upper)
    return max(
        [_COST_OF_ORDERS if has_orders else 1, entries // 1000, *(count // 10 for count in counts)]
    )


class Goal:
    """The work on one inequality of a claim."""

    def __init__(self, evidence: Evidence, goal: int, effort: Effort) -> None:
        self.evidence, self.goal, self.effort = evidence, goal, effort
        self.cost = _cost_of_a_point(evidence.questions[goal])
        self.points = designed_points(evidence.questions[goal], effort.points, effort.seed)
        self.failures: list[str] = []
        self.was_hurried, self.seconds_to_search = False, effort.seconds
        self.wants_chain = any(n.op == "name" for n in evidence.statement.copies)
        self.searcher: Search | None = None
        self.is_out_of_reach = False  # the points where the claim is most in doubt have no bound

    @property
    def is_open(self) -> bool:
        """Whether a search could add anything: a counterexample, or a first example."""
        return not self.evidence.example or not self.evidence.is_supported(self.goal)

    @property
    def _has_a_gap(self) -> bool:
        return any(finding.gap is not None for finding in self.evidence.at(self.goal))

    @property
    def _shows_gap_and_equality(self) -> bool:
        findings = self.evidence.at(self.goal)
        return self._has_a_gap and any(f.is_attained and f.is_feasible for f in findings)

    @cached_property
    def _early_refutation(self) -> "EarlyRefutation":
        """One for all the proofs, since a second would look in the same places."""
        from verify.engine.early_refutation import EarlyRefutation

        return EarlyRefutation(self.evidence, self.goal)

    def try_first_points(self) -> None:
        self._try_points(islice(self.points, max(_FIRST_POINTS // self.cost, 3)), _BRIEF_PROOF)
        if self.evidence.questions[self.goal].has_side_levels:  # the points may all miss the worst
            with suppress(OutOfTime), Deadline(_BRIEF_PROOF):
                for finding in self.evidence.at(self.goal)[:_STARTS]:
                    try_without_levels(self.evidence, self.goal, finding.point)
        if not self.evidence.counterexample:
            self._search(_SHORT_SEARCH)

    def prove_briefly(self) -> None:
        is_hurried = self.is_open or self.wants_chain
        self._prove_within(_BRIEF_PROOF * (1 if is_hurried else 4), not self.wants_chain)

    def prove_unchained(self) -> None:
        """What was put off in the hope of a chain."""
        if self.wants_chain and self.was_hurried and not self.evidence.is_established(self.goal):
            self._prove_within(_BRIEF_PROOF, True)

    def _prove_within(self, seconds: float, has_time_for_pairs: bool) -> None:
        deadline = Deadline(seconds := min(seconds, self.effort.seconds))
        with suppress(OutOfTime), Deadline(time_left() / 2):  # the rest is for the points
            self._prove(seconds, min(_ON_PAIRS * has_time_for_pairs, self.effort.seconds))
        self.was_hurried = seconds < self.effort.seconds and deadline.has_passed

    def chain(self) -> None:
        question = self.evidence.questions[self.goal]
        has_rules = question.targets or question.levels or self.effort.using
        if self.evidence.is_established(self.goal) or not has_rules:
            return
        from verify.engine.chaining import chains
        from verify.engine.chaining.rules import certified_rule

        rules = list(map(certified_rule, self.effort.using))
        # A step gets half of what is left. With the user's own rules, that is a whole attempt.
        deadline = Deadline(self.effort.seconds * (2 if rules else 1))
        with suppress(Rejected), self._early_refutation.watching():
            for proof in chains(question, rules, self.effort.seed, deadline):
                with suppress(Rejected):
                    self.evidence.prove(self.goal, proof, seconds=self.effort.seconds)
                    return

    def sample(self) -> None:
        proof = self.evidence.proofs.get(self.goal)
        if proof is None or not self.evidence.example:
            self._try_points(islice(self.points, self.effort.points // self.cost))
        elif not proof.tight:  # for a gap, and for a point at which there is none
            count = _POINTS_FOR_A_GAP
            if proof.document["method"] in _COSTLY:
                count = 0 if self._has_a_gap else _COSTLY_POINTS_FOR_A_GAP
            wanted = takewhile(lambda _: not self._shows_gap_and_equality, self.points)
            self._try_points(islice(wanted, count // self.cost))
        if proof is None and self.cost == 1:
            narrow_the_margin(self.evidence, self.goal)

    def look_far_out(self) -> None:
        """Rounding can spoil a bound out there, so but for counts only counterexamples matter."""
        if self.evidence.is_established(self.goal):
            return
        from verify.solvers import far_out

        question, seed = self.evidence.questions[self.goal], self.effort.seed
        points, before = list(far_out.huge_counts(question, seed)), len(self.evidence.findings)
        self._try_points(iter(points))
        is_past_limits = len(self.evidence.findings) < before + len(points)
        self.is_out_of_reach = is_past_limits and far_out.is_uniform_in_copies(question)
        found = [f.witnessed.instance for f in self.evidence.at(self.goal) if f.witnessed]
        for candidates in (
            far_out.long_cascades(question, seed),
            far_out.tiny_masses(question, found[:_STARTS]),
            far_out.far_coordinates(question, seed),
        ):
            if not self.evidence.counterexample:
                offer(self.evidence, islice(candidates, _FAR_CANDIDATES // self.cost))

    def search(self) -> None:
        self._search(self.effort.work / 2)

    def prove_patiently(self) -> None:
        if self.was_hurried:
            self._prove(self.effort.seconds)

    def notes(self) -> Iterator[str]:
        if not self.evidence.is_established(self.goal):
            yield from (f"a method of proof fell short: {reason}" for reason in self.failures)
            if self.is_out_of_reach:
                yield "the claim is for any number of copies, and a billion are past the limits"
        if self.searcher and self.is_open:
            from verify.engine import searching

            yield searching.what_was_searched(self.searcher, self.effort)
            yield searching.least_margin(self.searcher)
            yield searching.what_would_help(self.evidence, self.goal)

    def _try_points(self, points: Iterator[Point], most: float = math.inf) -> None:
        """Once a point disagrees, the rest may not use up the time that the search needs."""
        allowance = Deadline(min(most, time_left() / 4))
        with suppress(OutOfTime):
            while not self.evidence.counterexample and (point := next(points, None)) is not None:
                agree = all(finding.agrees for finding in self.evidence.at(self.goal))
                with nullcontext() if agree else allowance:
                    checkpoint()
                    try_point(self.evidence, self.goal, point)

    def _prove(self, seconds: float, on_pairs: float = 0.0) -> None:
        """A proof that ran out of time before it could show tightness is made again."""
        proof = self.evidence.proofs.get(self.goal)
        may_show = (
            proof and proof.document["method"] not in ("pairs", "orders") and not proof.slack_at
        )
        is_cut_short = proof and may_show and not proof.tight and self.evidence.tight is None
        if is_cut_short or not self.evidence.is_established(self.goal):
            from verify.engine.gaps import look_for_a_gap
            from verify.engine.provers import try_proofs

            self.failures = try_proofs(
                self.evidence, self.goal, seconds, on_pairs, self._early_refutation
            )
            if self.evidence.proofs.get(self.goal) is not proof:
                look_for_a_gap(self.evidence, self.goal)

    def _search(self, work: float) -> None:
        if self.is_open:
            from verify.engine import searching

            self.searcher = self.searcher or searching.start_search(
                self.evidence, self.goal, self.effort
            )
            deadline = Deadline(self.seconds_to_search)
            for instance in self.searcher.run(work, self.seconds_to_search):
                offer(self.evidence, [instance])
                if self.evidence.counterexample or not self.is_open:
                    break
            self.seconds_to_search = deadline.left


def goals_of(evidence: Evidence, effort: Effort) -> list[Goal]:
    return [Goal(evidence, goal, effort) for goal in range(len(evidence.questions))]


def work_through(goals: list[Goal], *stages: Callable[[Goal], None]) -> None:
    """Each stage for every inequality, until there is a counterexample."""
    for stage, goal in product(stages, goals):
        if not goal.evidence.counterexample:
            stage(goal)


def probe(evidence: Evidence, goals: list[Goal]) -> None:
    """With the first points, what a claim that has no proof must pass to be `supported`."""
    work_through(goals, Goal.sample, Goal.look_far_out)
    evidence.is_cut_short = any(goal.is_out_of_reach for goal in goals)


def probed(claim: Statement, effort: Effort) -> Evidence:
    """The evidence from points of the verifier's own choice, and from a brief proof."""
    evidence = Evidence(claim)
    work_through(goals := goals_of(evidence, effort), Goal.try_first_points, Goal.prove_briefly)
    probe(evidence, goals)
    return evidence
