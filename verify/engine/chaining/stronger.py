"""The claims that imply a goal by known steps.

The search is breadth first, so a chain is as short as can be. A claim on the way is dropped as soon
as it fails on a sample.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from verify.engine.chaining.bounds import Bounds
from verify.engine.chaining.conversions import conversions
from verify.engine.chaining.plain_forms import without_a_shared_quantity
from verify.engine.chaining.rules import Application, Rule
from verify.engine.chaining.samples import Samples
from verify.errors import InputError
from verify.language.syntax import INFINITY, Node, apply
from verify.reductions.question import Question, signs

_MAX_REWRITES = 5


class StrongerClaim(NamedTuple):
    """It implies the goal by the applications, even if it holds only under the premises."""

    relation: Node
    applications: Sequence[Application] = ()
    rewrites: int = 0
    premises: Sequence[Node] = ()
    opaque: Sequence[Node] = ()  # parts of the goal that z3 need not look into


def stronger_claims(
    question: Question, rules: Sequence[Rule], seed: int
) -> Iterator[StrongerClaim]:
    """An objective is taken as the claim that it is at most infinity."""
    bounds = Bounds(question.statement, rules)
    goal = apply("<" if question.strict else "<=", question.smaller, question.larger or INFINITY)
    queue, seen, samples = deque([StrongerClaim(goal)]), {goal}, None
    converted = (
        StrongerClaim(goal, steps, premises=known) for known, steps in conversions(bounds, goal)
    )
    yield from () if question.statement.parameters else converted  # a point settles each
    while queue:
        for claim in _rewritten(queue.popleft(), bounds):
            if claim.relation not in seen:
                samples = samples or Samples(question, seed)
                premises = (p for a in claim.applications for p in a.step.premises)
                if not samples.allow(claim.relation):
                    seen.add(claim.relation)
                elif all(map(samples.allow, premises)):  # else other rules may yet lead to it
                    seen.add(claim.relation)
                    yield claim
                    queue += [claim] * (claim.rewrites < _MAX_REWRITES)
        yield from converted


def _rewritten(claim: StrongerClaim, bounds: Bounds) -> Iterator[StrongerClaim]:
    """With one quantity replaced, on one side, by a bound that can only make the claim harder.

    Or replaced as a whole, by the premise of a lemma that concludes it.
    """

    def then(relation: Node, applications: Sequence[Application]) -> StrongerClaim:
        return StrongerClaim(relation, [*claim.applications, *applications], claim.rewrites + 1)

    for position, side in enumerate(claim.relation.args):
        for quantity, sign in dict.fromkeys(signs(side, -1 if position else 1)):
            for formula, applications in bounds.of(quantity, sign > 0):
                sides = list(claim.relation.args)
                with suppress(InputError):
                    sides[position] = side.substitute({quantity.text: formula})
                    yield then(relation := apply(claim.relation.op, *sides), applications)
                    if shorter := without_a_shared_quantity(relation):
                        yield then(shorter, applications)
    if INFINITY not in claim.relation.args:
        yield from (then(*found) for found in bounds.premises_for(claim.relation))
