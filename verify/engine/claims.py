"""Settle a claim, by the cheapest means first.

A few points refute most false claims, and a brief attempt proves most true ones. Only what is left
gets the rest of the points, half of the search, a patient proof and the other half of the search.
"""

from collections.abc import Iterator
from contextlib import suppress

from verify.checker.evidence import Evidence
from verify.deadline import Deadline
from verify.engine.effort import Effort
from verify.engine.goals import Goal, goals_of, probe, work_through
from verify.engine.restating import chain_plainly, prove_solved
from verify.engine.slips import free_names, unused_names
from verify.engine.vetting import vetted
from verify.errors import OutOfTime
from verify.language.statement import Statement
from verify.results.claim import ClaimResult


def settle_claim(statement: Statement, effort: Effort) -> ClaimResult:
    evidence, goals, notes = Evidence(statement), [], list(unused_names(statement))
    deadline, evidence.is_cut_short = effort.deadline(), True
    try:
        with deadline:
            goals = goals_of(evidence, effort)
            work_through(goals, Goal.try_first_points)
            with vetted(evidence, effort):
                _work(evidence, goals, effort)
    except OutOfTime:
        if evidence.verdict in ("supported", "undecided"):
            notes.append(effort.out_of_time)
    if evidence.counterexample:
        from verify.engine.counterexamples import simplify_counterexample

        with suppress(OutOfTime), deadline:
            simplify_counterexample(evidence, effort)
        return ClaimResult(evidence, [*notes, *free_names(statement)])
    return ClaimResult(evidence, dict.fromkeys([*notes, *_what_fell_short(evidence, goals)]))


def _work(evidence: Evidence, goals: list[Goal], effort: Effort) -> None:
    proofs = Goal.prove_briefly, chain_plainly
    is_standard = evidence.statement.alphabets.is_standard and not effort.using
    is_outlined = effort.using and not evidence.statement.quantities
    is_direct = is_standard or (_agrees(evidence) and not is_outlined)
    work_through(goals, *(proofs if is_direct else proofs[::-1]))
    work_through(goals, Goal.prove_unchained, prove_solved)
    probe(evidence, goals)
    work_through(goals, Goal.search)
    if not (evidence.counterexample or all(evidence.is_established(g.goal) for g in goals)):
        from verify.engine.generalising import prove_in_general

        with suppress(OutOfTime), Deadline(effort.seconds):
            prove_in_general(evidence, effort)
    work_through(goals, Goal.prove_patiently, Goal.search)


def _agrees(evidence: Evidence) -> bool:
    """Whether the reductions alone bear the claim out so far."""
    return all(map(evidence.is_supported, range(len(evidence.questions))))


def _what_fell_short(evidence: Evidence, goals: list[Goal]) -> Iterator[str]:
    if evidence.verdict != "proved":
        yield from (note for goal in goals for note in goal.notes())
