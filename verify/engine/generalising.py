"""Prove a claim from the same claim with fewer hypotheses, or with names for its fixed numbers.

A hypothesis that is not needed can lead the reductions and the chains astray. So each is dropped
in turn, and stays out unless a counterexample is then found at once.
"""

from collections.abc import Iterator
from contextlib import suppress

from verify.checker.chaining.steps import is_usable
from verify.checker.evidence import Evidence
from verify.engine.effort import Effort
from verify.engine.goals import Goal, goals_of, work_through
from verify.errors import InputError, Rejected
from verify.language.reader import read_claim
from verify.language.statement import Statement
from verify.language.syntax import SIZES, as_typed
from verify.results.certificate import certificate_of

_MOST_DROPPED = 8


def prove_in_general(evidence: Evidence, effort: Effort) -> None:
    statement = evidence.statement
    for goals in _general_claims(statement, effort):
        work_through(goals, Goal.prove_briefly, Goal.chain, Goal.prove_unchained)
        general = goals[0].evidence
        if all(general.is_established(goal.goal) for goal in goals):
            names = (*general.statement.alphabets.axes, *general.statement.parameters)
            values = {n: as_typed(x) if (x := statement.definitions.get(n)) else n for n in names}
            values = {key: value for key, value in values.items() if key not in SIZES}
            step = {"theorem": certificate_of(general), "with": values}
            for goal in (g.goal for g in goals if not evidence.is_established(g.goal)):
                with suppress(Rejected):
                    evidence.prove(
                        goal, {"method": "chaining", "steps": [step]}, seconds=effort.seconds
                    )
            return


def _general_claims(statement: Statement, effort: Effort) -> Iterator[list[Goal]]:
    """The work on the most general claim that the first points bear out, and then on the others."""
    kept, found = [*statement.given, *statement.settings], list[list[Goal]]()
    for dropped in kept[::-1][:_MOST_DROPPED]:
        rest = [text for text in kept if text != dropped]
        settings = {key: value for key, value in statement.settings.items() if key in rest}
        with suppress(InputError):
            general = read_claim(statement.text, [x for x in rest if x not in settings], settings)
            if is_usable(general):
                goals = goals_of(evidence := Evidence(general), effort)
                work_through(goals, Goal.try_first_points)
                if not evidence.counterexample:
                    kept, found = rest, [goals, *found]
    yield from found
