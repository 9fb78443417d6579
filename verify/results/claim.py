"""The answer to a claim."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

from verify.arithmetic import Number, below, is_infinite
from verify.checker.evidence import Verdict
from verify.checker.exact_text import encode
from verify.language.classes import expanded
from verify.language.parser import parse
from verify.language.vocabulary import CLASSES
from verify.results.base import CheckedResult
from verify.results.layout import labelled, verdict_text
from verify.results.numbers import brief, decimal, json_lower, json_upper, with_decimal
from verify.results.scope import claim_scope
from verify.results.typical import typical
from verify.results.witness import Witness, assignments

if TYPE_CHECKING:
    from verify.checker.points import Finding


class ClaimResult(CheckedResult):
    @property
    def verdict(self) -> Verdict:
        return self.evidence.verdict

    @cached_property
    def tight(self) -> bool | None:
        return self.evidence.tight

    @cached_property
    def scope(self) -> str:
        return claim_scope(self.evidence)

    @cached_property
    def witness(self) -> Witness | None:
        """The counterexample, or else the worst case at a typical point."""
        if self.verdict == "undecided":
            return None
        return self._witness_of(
            self.evidence.counterexample or (self._typical.witnessed if self._typical else None)
        )

    @cached_property
    def _typical(self) -> Finding | None:
        return typical(self.evidence.findings)

    @cached_property
    def _attained(self) -> Finding | None:
        return typical(f for f in self.evidence.findings if f.is_attained and f.is_feasible)

    @cached_property
    def _widest(self) -> Finding | None:
        gaps = [finding for finding in self.evidence.findings if finding.gap is not None]
        return max(gaps, key=lambda f: f.gap or 0) if gaps and self.tight is False else None

    def _sides(self) -> tuple[str, Number, Number]:
        """The relation that the counterexample breaks, and its two sides."""
        goal, scope = self.evidence.broken_goal, self.evidence.counterexample
        assert goal
        assert scope
        return goal.op, scope(goal.args[0]), scope(goal.args[1])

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
            gap = {"size": json_lower(self._widest.gap), "at": encode(self._widest.point)}
            attained = self._attained
            document["gap"] = gap | {"attained_at": attained and encode(attained.point)}
        if self._typical and self.verdict != "undecided":
            document["typical"] = {
                "at": encode(self._typical.point),
                "lower": json_lower(self._typical.reached),
                "upper": json_upper(self._typical.upper),
                "bound": json_lower(self._typical.bound),
            }
        return document

    def _heading(self) -> str:
        return verdict_text(self.verdict, self.tight)

    def __repr__(self) -> str:
        rows: list[tuple[str, object]] = [
            ("claim", self.evidence.statement.text),
            ("that is", self._class_text()),
            ("given", self._given_text()),
            ("scope", self.scope),
            *self._evidence_rows(),
            ("witness", self.witness),
            *(("note", note) for note in self.notes),
            ("rests on", None if self.verdict == "undecided" else self._trust_text()),
        ]
        return labelled(self._heading(), rows)

    def _class_text(self) -> str | None:
        """A class as the inequality whose two sides the other rows compare."""
        if (typed := parse(self.evidence.statement.text, "claim")[0]).op not in CLASSES:
            return None
        return expanded(typed).text + "\ntight refers to the right side alone" * bool(self.tight)

    @property
    def fails_as(self) -> str | None:
        """The claim with the counterexample's values on its two sides."""
        if self.verdict != "refuted":
            return None
        op, left, right = self._sides()
        finite = not is_infinite(left) and not is_infinite(right)
        apart = f", off by {brief(abs(below(left - right)))}" if finite else ""
        return f"{with_decimal(left)} {op} {with_decimal(right)}{apart}"

    def _evidence_rows(self) -> list[tuple[str, object]]:
        if self.verdict == "refuted":
            return [("fails as", self.fails_as)]
        if self.verdict == "undecided":
            return []
        shown = {"widest seen": self._widest, "attained": self._widest and self._attained}
        if self._typical not in shown.values():
            shown["for example"] = self._typical
        # The witness belongs to the typical point, which therefore comes last.
        ordered = sorted(shown.items(), key=lambda row: row[1] is self._typical)
        return [(label, _comparison(finding)) for label, finding in ordered]


def _comparison(finding: Finding | None) -> str | None:
    """The worst case beside the bound, at one point."""
    if finding is None or not finding.agrees:
        return None
    point, bound = assignments(finding.point), with_decimal(finding.bound)
    if finding.is_attained:
        sides = f"the worst case equals the bound, {bound}"
    else:
        gap = f", a gap of {decimal(finding.gap, 4)}" if finding.gap is not None else ""
        sides = (
            f"the worst case is at most {with_decimal(finding.upper)} and the bound is {bound}{gap}"
        )
    return f"at {point}\n{sides}" if point else sides
