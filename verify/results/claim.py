"""The answer to a claim."""

from functools import cached_property
from typing import Any

from verify.arithmetic import Number, below, is_infinite
from verify.checker.case import Verdict
from verify.checker.exact_text import encode
from verify.checker.points import Finding
from verify.results.base import CaseResult, labelled
from verify.results.dual_text import dual_text
from verify.results.numbers import brief, json_lower, json_upper, with_decimal
from verify.results.scope import claim_scope
from verify.results.witness import Witness, assignments

EXIT_CODES = {"proved": 0, "supported": 0, "refuted": 1, "undecided": 3}


class ClaimResult(CaseResult):
    @property
    def verdict(self) -> Verdict:
        return self.case.verdict

    @cached_property
    def tight(self) -> bool | None:
        return self.case.tight

    @property
    def scope(self) -> str:
        return claim_scope(self.case)

    @cached_property
    def witness(self) -> Witness | None:
        """The counterexample, or else the worst case at a typical point."""
        if self.verdict == "undecided":
            return None
        return self._witness_of(
            self.case.counterexample or (self._typical.witnessed if self._typical else None)
        )

    @cached_property
    def _typical(self) -> Finding | None:
        """The first point that shows the most: attained, with a value that is not trivial."""

        def interest(finding: Finding) -> tuple[bool, ...]:
            trivial = is_infinite(finding.upper) or below(finding.upper) in (0, 1)
            return finding.witnessed is not None, not trivial, finding.is_attained

        return max(self.case.findings, key=interest, default=None)

    @cached_property
    def _widest(self) -> Finding | None:
        gaps = [finding for finding in self.case.findings if finding.gap is not None]
        return max(gaps, key=lambda f: f.gap or 0) if gaps and self.tight is False else None

    def _sides(self) -> tuple[str, Number, Number]:
        """The relation that the counterexample breaks, and its two sides."""
        goal, scope = self.case.broken_goal, self.case.counterexample
        assert goal
        assert scope
        return goal.op, scope(goal.args[0]), scope(goal.args[1])

    def proof(self) -> str:
        """The dual at a typical point, as a proof from named constraints."""
        if self.verdict == "refuted" or self._typical is None:
            return "There is no dual to show."
        return dual_text(self._typical)

    def to_dict(self) -> dict[str, Any]:
        document = {
            **self._statement_dict(),
            "verdict": self.verdict,
            "tight": self.tight,
            "scope": self.scope,
            "witness": None if self.witness is None else self.witness.to_dict(),
            "lemmas": list(self.lemmas),
            "trusts": self.trusts,
            "notes": list(self.notes),
        }
        if self.verdict == "refuted":
            _, left, right = self._sides()
            return document | {"left": json_lower(left), "right": json_lower(right)}
        if self._widest:
            gap = {"size": json_lower(self._widest.gap), "at": encode(self._widest.evidence.point)}
            attained = next((f for f in self.case.findings if f.is_attained), None)
            document["gap"] = gap | {"attained_at": attained and encode(attained.evidence.point)}
        if self._typical and self.verdict != "undecided":
            document["typical"] = {
                "at": encode(self._typical.evidence.point),
                "lower": json_lower(self._typical.reached),
                "upper": json_upper(self._typical.upper),
                "bound": json_lower(self._typical.bound),
            }
        return document

    def __repr__(self) -> str:
        tightness = {True: ", tight", False: ", not tight", None: ""}[self.tight]
        rows: list[tuple[str, object]] = [
            ("claim", self.case.statement.text),
            ("given", self._given_text()),
            ("scope", self.scope),
            *self._evidence_rows(),
            ("witness", self.witness),
            *(("note", note) for note in self.notes),
            ("rests on", None if self.verdict == "undecided" else self._trust_text()),
        ]
        return labelled(self.verdict + tightness, rows)

    def _evidence_rows(self) -> list[tuple[str, object]]:
        if self.verdict == "refuted":
            op, left, right = self._sides()
            finite = not is_infinite(left) and not is_infinite(right)
            apart = f", off by {brief(abs(below(left - right)))}" if finite else ""
            return [("fails as", f"{with_decimal(left)} {op} {with_decimal(right)}{apart}")]
        if self.verdict == "undecided":
            return []
        rows = self._point_rows("at", self._typical)
        if self._widest is not self._typical:
            rows += self._point_rows("widest at", self._widest)
        return rows

    @staticmethod
    def _point_rows(label: str, finding: Finding | None) -> list[tuple[str, object]]:
        if finding is None or not finding.agrees:
            return []
        gap = "0" if finding.is_attained else f"at least {brief(max(-finding.excess, 0))}"
        worst = f"{'' if finding.is_attained else 'at most '}{with_decimal(finding.upper)}"
        return [
            (label, assignments(finding.evidence.point)),
            ("worst case", f"{worst}; bound {with_decimal(finding.bound)}; gap {gap}"),
        ]
