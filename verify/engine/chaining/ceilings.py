"""Upper bounds on an objective by chaining: the worst case of each formula that bounds it."""

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import Any

from verify.arithmetic import Number
from verify.checker.ceiling import at_most
from verify.deadline import Deadline
from verify.engine.chaining import proof_of
from verify.engine.chaining.conversions import largest
from verify.engine.chaining.means import with_means
from verify.engine.chaining.rules import Rule
from verify.engine.chaining.stronger import stronger_claims
from verify.language.syntax import apply
from verify.reductions.question import Question, questions

_MAX_FORMULAS = 60


def ceilings(
    question: Question, own_rules: Sequence[Rule], beating: Number, seed: int, deadline: Deadline
) -> Iterator[dict[str, Any]]:
    """Proofs of a ceiling, the lowest first. Half of the time is for finding the formulas."""
    statement, looking = question.statement, Deadline(deadline.left / 2)
    claims = islice(stronger_claims(question, with_means(question, own_rules), seed), _MAX_FORMULAS)
    in_time = takewhile(lambda _: not looking.has_passed, claims)
    levels = ((largest(statement, x.relation.args[0], x.premises), x) for x in in_time)
    found = [(level, claim) for level, claim in levels if level and level.value < beating]
    for level, claim in sorted(found, key=lambda pair: pair[0].value):
        (bounded,) = questions(at_most(statement, level))
        last = claim._replace(relation=apply("<=", claim.relation.args[0], level))
        if not deadline.has_passed and (proof := proof_of(bounded, last, deadline)):
            yield {"method": "ceiling", "bound": level.text, "proofs": [{"goal": 0, **proof}]}
