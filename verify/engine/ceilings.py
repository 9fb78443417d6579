"""Lower the upper bound on a worst case, by the methods that prove claims.

A bound that is too long to write as a constant is given up, and is no fault of the user's.
"""

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from verify.arithmetic import INF, above, is_infinite
from verify.checker.ceiling import at_most
from verify.checker.evidence import Evidence
from verify.deadline import Deadline
from verify.engine.attempts import offer
from verify.engine.chaining.ceilings import ceilings
from verify.engine.chaining.conversions import rounded_up
from verify.engine.chaining.rules import certified_rule, claim_step
from verify.engine.effort import Effort
from verify.engine.goals import Goal, goals_of, work_through
from verify.errors import InputError, OutOfTime, Rejected
from verify.language.syntax import number

_DIGITS = (1, 3, 14)
_GAIN = fmpq(1, 10**9)  # of the upper bound, for a chain to be worth its proof


def by_chains(evidence: Evidence, effort: Effort) -> None:
    upper = INF if evidence.upper is None else above(evidence.upper)
    upper -= 0 if is_infinite(upper) else _GAIN * abs(upper)
    rules = list(map(certified_rule, effort.using))
    with suppress(OutOfTime, InputError), Deadline(effort.seconds) as deadline:
        for proof in ceilings(evidence.questions[0], rules, upper, effort.seed, deadline):
            with suppress(Rejected):
                evidence.prove(0, proof)
                return


def by_claims(evidence: Evidence, effort: Effort) -> None:
    """Claim the witness's value, rounded up to ever more digits, until that is not proved."""
    with suppress(OutOfTime, Rejected, InputError), Deadline(effort.seconds / 4):
        for level in _rounded_up(evidence):
            claim = Evidence(at_most(evidence.statement, number(level)))
            goals = goals_of(claim, effort)
            work_through(goals, Goal.try_first_points, Goal.prove_briefly, Goal.chain)
            offer(evidence, [claim.counterexample.instance] if claim.counterexample else [])
            if not claim.is_established(0):
                return
            written = {key: x for key, x in claim_step(claim).items() if key != "claim"}
            evidence.prove(0, {"method": "ceiling", "bound": str(level), **written})


def _rounded_up(evidence: Evidence) -> Iterator[fmpq]:
    """Each is below the upper bound at the time."""
    for digits in _DIGITS:
        if (reached := evidence.lower) is not None and not is_infinite(reached):
            level = rounded_up(reached, digits)
            yield from [level] * (evidence.upper is None or level < above(evidence.upper))
