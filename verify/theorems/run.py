"""Verify catalogue entries. The verifier is given the statement, and never what is expected."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from typing import Any

from verify.engine.api import check
from verify.errors import InputError
from verify.parallel import Jobs, checked, ordered_map
from verify.progress import progress
from verify.results.claim import ClaimResult
from verify.results.displayed import Result
from verify.results.record import Record
from verify.terminal import visible
from verify.theorems.catalogue import THEOREMS, Theorem, load


@dataclass(frozen=True, repr=False)
class Outcome(Result):
    theorem: Theorem
    result: Any  # has verdict, tight, scope, witness and to_dict

    @property
    def as_expected(self) -> bool:
        """A proof meets an expectation of `supported`."""
        expected, verdict = self.theorem.expected, self.result.verdict
        is_proved = verdict == "proved"
        enough = verdict == expected.verdict or (is_proved and expected.verdict == "supported")
        return enough and expected.tight in (None, self.result.tight)

    def to_dict(self) -> dict[str, Any]:
        theorem = self.theorem
        return {
            **self.result.to_dict(),
            "id": theorem.id,
            "source": str(theorem.source),
            "provenance": theorem.source.provenance,
            "statement": theorem.claim,
            "given": [*theorem.given, *(f"{k} == {v}" for k, v in theorem.settings.items())],
            "expected": theorem.expected.verdict,
            "expected_tight": theorem.expected.tight,
            "as_expected": self.as_expected,
            "note": theorem.note,
        }

    def __repr__(self) -> str:
        theorem = self.theorem
        heading = f"{theorem.id}: {theorem.source} ({theorem.source.provenance})"
        return visible("\n".join(filter(None, [heading, theorem.note, repr(self.result)])))


def run_theorem(theorem: Theorem) -> Outcome:
    try:
        if theorem.check:
            from verify.applications.checks import run_check

            return Outcome(theorem, run_check(theorem.check))
        return Outcome(theorem, _checked(theorem, {}))
    except InputError as error:
        raise InputError(f"In '{theorem.id}': {error}") from error


def _checked(theorem: Theorem, known: dict[str, ClaimResult]) -> ClaimResult:
    """Its rules are checked first, and those that are proved are used."""
    if theorem.id not in known:
        rules = [_checked(rule, known) for rule in theorem.using]
        using = tuple(rule for rule in rules if rule.verdict == "proved")
        known[theorem.id] = check(theorem.claim, theorem.given, using=using, **theorem.settings)
    return known[theorem.id]


def _run_elsewhere(theorem: Theorem) -> Outcome:
    return Outcome(theorem, Record.of(run_theorem(theorem).result))


def run_theorems(
    theorems: Iterable[Theorem] | str | PathLike[str] = THEOREMS, jobs: Jobs = 1
) -> list[Outcome]:
    """Each entry, or each of a file's, with its result. Other processes send back Records."""
    listed = load(theorems) if isinstance(theorems, str | PathLike) else list(theorems)
    outcomes = []
    work = run_theorem if checked(jobs) == 1 else _run_elsewhere
    with progress("theorems", len(listed)) as advance:
        for outcome in ordered_map(work, listed, jobs):
            outcomes.append(outcome)
            advance(1)
    return outcomes
