"""Prove a claim from the same claim with fewer hypotheses, or with names for its fixed numbers.

A hypothesis that is not needed can lead the reductions and the chains astray, and a number can
hide the algebra that a name shows. So each is dropped in turn, and stays out unless a
counterexample is then found at once.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import count
from typing import NamedTuple

from verify.checker.chaining.steps import is_usable
from verify.checker.evidence import Evidence
from verify.engine.effort import Effort
from verify.engine.goals import Goal, goals_of, work_through
from verify.errors import InputError, Rejected
from verify.language.reader import read_claim
from verify.language.statement import Setting, Statement
from verify.language.syntax import SIZES, as_typed
from verify.results.certificate import certificate_of

_MOST_DROPPED, _MOST_NAMED = 8, 4
_LITERAL = re.compile(r"(?<![\w.^/])(?<!\de-)\d{1,30}(?:/[1-9]\d{0,30}|\.\d{1,30})?(?![\w.])")


class _Wording(NamedTuple):
    text: str
    given: list[str]
    settings: dict[str, Setting]
    ranges: list[str]  # of the names that stand for numbers


def prove_in_general(evidence: Evidence, effort: Effort) -> None:
    wording = _with_names(evidence.statement)
    definitions = {n: as_typed(x) for n, x in evidence.statement.definitions.items()}
    for goals in _general_claims(wording, effort):
        work_through(goals, Goal.prove_briefly, Goal.chain, Goal.prove_unchained)
        general = goals[0].evidence
        if all(general.is_established(goal.goal) for goal in goals):
            names = (*general.statement.alphabets.axes, *general.statement.parameters)
            known = wording.settings | definitions
            values = {n: n if n in general.statement.mentions else known.get(n, n) for n in names}
            values = {key: value for key, value in values.items() if key not in SIZES}
            step = {"theorem": certificate_of(general), "with": values}
            for goal in (g.goal for g in goals if not evidence.is_established(g.goal)):
                with suppress(Rejected):
                    evidence.prove(
                        goal, {"method": "chaining", "steps": [step]}, seconds=effort.seconds
                    )
            return


def _with_names(statement: Statement) -> _Wording:
    """Each number that is written twice becomes a setting, other than 0, 1 and 2."""
    texts = [statement.text, *statement.given]
    written = Counter(Fraction(x) for text in texts for x in _LITERAL.findall(text))
    repeated = [x for x, times in written.most_common() if times > 1 and x not in (0, 1, 2)]
    taken = {*statement.parameters, *statement.definitions, *statement.mentions}
    unused = (name for index in count(1) if (name := f"t{index}") not in taken)
    names = dict(zip(repeated[:_MOST_NAMED], unused, strict=False))
    text, *given = (_LITERAL.sub(lambda x: names.get(Fraction(x[0]), x[0]), t) for t in texts)
    ranges = [f"0 < {name} < 1" if x < 1 else f"1 < {name}" for x, name in names.items()]
    settings = {**statement.settings, **{name: str(x) for x, name in names.items()}}
    with suppress(InputError):  # a fraction in the text need not be one in the formula
        named = read_claim(text, given, settings)
        if (named.goals, named.hypotheses) == (statement.goals, statement.hypotheses):
            return _Wording(text, given, settings, ranges)
    return _Wording(statement.text, list(statement.given), dict(statement.settings), [])


def _general_claims(wording: _Wording, effort: Effort) -> Iterator[list[Goal]]:
    """The work on the most general claim that the first points bear out, and then on the others."""
    kept, found = [*wording.given, *wording.settings], list[list[Goal]]()
    for dropped in kept[::-1][: _MOST_DROPPED + len(wording.ranges)]:
        rest = [text for text in kept if text != dropped]
        settings = {key: value for key, value in wording.settings.items() if key in rest}
        given = [*(x for x in rest if x not in settings), *wording.ranges]
        with suppress(InputError):
            if is_usable(general := read_claim(wording.text, given, settings)):
                goals = goals_of(evidence := Evidence(general), effort)
                work_through(goals, Goal.try_first_points)
                if not evidence.counterexample:
                    kept, found = rest, [goals, *found]
    yield from found
