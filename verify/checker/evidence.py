"""The evidence for one statement, and the verdict that follows from it.

The engine and `recheck` both go through this class, so a verdict has one source. A witness needs
only the definitions, so whatever checks other evidence is loaded when some is offered.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from verify.arithmetic import Interval, Number, above, below, maximum
from verify.checker.witness import admit, broken_goal
from verify.errors import Rejected
from verify.language.evaluate import Scope
from verify.language.parser import parse
from verify.language.statement import Point, Statement
from verify.language.syntax import ZERO, Node
from verify.language.vocabulary import CLASSES
from verify.model.instance import Instance

if TYPE_CHECKING:
    from verify.checker.points import Finding, PointEvidence
    from verify.checker.proofs import Proof
    from verify.reductions.question import Question

Verdict: TypeAlias = Literal["proved", "supported", "refuted", "undecided"]


class Evidence:
    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self.findings: list[Finding] = []
        self.proofs: dict[int, Proof] = {}
        # An instance that meets the hypotheses; for an objective, the best one so far.
        self.example: Scope | None = None
        self.counterexample: Scope | None = None
        self.broken_goal: Node | None = None
        self.is_cut_short = False  # some of the points that `supported` needs were not tried

    @cached_property
    def questions(self) -> list[Question]:
        from verify.reductions.question import questions

        return questions(self.statement)

    def consider(self, instance: Instance) -> Scope:
        """Take an instance as an example, a counterexample or a lower bound. Raises Rejected."""
        scope = admit(self.statement, instance)
        if not self.statement.is_claim:
            objective = self.statement.goals[0]
            if self.example is None or below(scope(objective)) > below(self.example(objective)):
                self.example = scope
        elif goal := broken_goal(self.statement, scope):
            self.counterexample, self.broken_goal = scope, goal
        elif self.example is None:
            self.example = scope
        return scope

    def examine(self, offered: PointEvidence, witnessed: Scope | None = None) -> Finding:
        """Take the multipliers at one point. `witnessed` is what `consider` made of its witness."""
        from verify.checker.points import examine

        if not 0 <= offered.goal < len(self.questions):
            raise Rejected(f"the statement has no inequality number {offered.goal}")
        finding = examine(self.questions[offered.goal], offered, witnessed)
        self.findings.append(finding)
        return finding

    def prove(self, goal: int, proof: Mapping[str, Any], **options: Any) -> None:
        """Take a proof for all parameters. Raises Rejected."""
        from verify.checker.proofs import check_proof

        fits = self.statement.is_claim or proof.get("method") == "ceiling"
        if not fits or not 0 <= goal < len(self.questions):
            raise Rejected(f"the statement has no inequality number {goal}")
        self.proofs[goal] = check_proof(self.questions[goal], proof, **options)

    def is_established(self, goal: int) -> bool:
        if goal in self.proofs:
            return True
        return not self.questions[goal].coordinates and any(f.holds for f in self.at(goal))

    def is_supported(self, goal: int) -> bool:
        findings = self.at(goal)
        return self.is_established(goal) or (bool(findings) and all(f.agrees for f in findings))

    def at(self, goal: int) -> list[Finding]:
        return [finding for finding in self.findings if finding.goal == goal]

    @property
    def verdict(self) -> Verdict:
        if self.counterexample:
            return "refuted"
        goals = range(len(self.questions))
        if self.example is None or not self.statement.is_claim:
            return "undecided"
        if all(map(self.is_established, goals)):
            return "proved"
        is_supported = not self.is_cut_short and all(map(self.is_supported, goals))
        return "supported" if is_supported else "undecided"

    @property
    def tight(self) -> bool | None:
        if self.verdict in ("refuted", "undecided"):
            return None
        if all(goal.op == "==" for goal in self.statement.goals):
            return True
        if any(finding.gap is not None for finding in self.findings):
            return False
        is_attained = all(map(self._is_tight, range(len(self.questions))))
        return (is_attained and not self.claims_a_pure_class) or None

    @property
    def claims_a_pure_class(self) -> bool:
        """ldp(eps) bounds a divergence by 0, which is attained however loose eps is."""
        is_class = parse(self.statement.text, "claim")[0].op in CLASSES
        return is_class and self.statement.goals[0].args[1] == ZERO

    def _is_tight(self, goal: int) -> bool:
        if goal in self.proofs and self.proofs[goal].tight:
            return True
        if self.verdict == "proved" and self.questions[goal].coordinates:
            return False
        judged = [finding for finding in self.at(goal) if finding.is_within_budgets]
        return bool(judged) and all(finding.is_attained for finding in judged)

    @property
    def lower(self) -> Number | None:
        """For an objective: a value that an admitted instance reaches."""
        if self.example is None:
            return None
        return Interval.of(self.example(self.statement.goals[0])).low

    @property
    def upper(self) -> Number | None:
        """For an objective: a value that nothing the hypotheses allow exceeds."""
        bounds = {_key(f.point): f.upper for f in self.findings}
        found = [proof.ceiling for proof in self.proofs.values()]
        with suppress(KeyError):
            if points := self.covering_points:
                found.append(maximum(*(bounds[_key(point)] for point in points)))
        most, reached = min(found, key=above, default=None), self.lower
        if most is not None and reached is not None and below(reached, 64) > above(most, 64):
            return None  # only a faulty reduction is beaten
        return most

    @cached_property
    def covering_points(self) -> list[Point] | None:
        """For an objective: points whose largest upper bound is an upper bound overall."""
        from verify.checker.sizes import covering_points

        return covering_points(self.questions[0])

    @property
    def needed(self) -> list[Finding]:
        """The points that the verdict and its tightness rest on.

        A goal with a proof needs none but its widest gap, or those that show it tight.
        """
        if not self.statement.is_claim or (self.verdict != "proved" and self.tight):
            return self.findings
        gaps = (finding for finding in self.findings if finding.gap is not None)
        widest = max(gaps, key=lambda finding: finding.gap or 0, default=None)
        settled = {goal for goal, proof in self.proofs.items() if proof.tight or not self.tight}
        return [f for f in self.findings if f.goal not in settled or f is widest]

    @property
    def lemmas(self) -> dict[str, str]:
        """What the verdict rests on besides arithmetic. A refutation rests on none."""
        if self.counterexample:
            return {}
        found: dict[str, str] = {}
        for proof in self.proofs.values():
            found |= proof.lemmas
        for finding in self.needed:
            found |= finding.question.lemmas
            for dual in finding.duals:
                found |= dual.program.lemmas
        if not self.statement.is_claim:
            from verify.checker import sizes

            found |= sizes.LEMMAS if sizes.grows_with_inputs(self.questions[0]) else {}
        return found


def _key(point: Mapping[str, Number]) -> str:
    return repr(sorted(point.items()))
