"""Instances of the hypotheses in floats, on which a false intermediate claim soon fails."""

import random
from contextlib import suppress
from itertools import islice

from verify.language.evaluate import Scope
from verify.language.syntax import Node, in_order
from verify.reductions.question import Question
from verify.solvers.points import designed_points
from verify.solvers.search.precision import FLOAT
from verify.solvers.search.scoring import FAILURES, Scorer
from verify.solvers.search.space import Space
from verify.solvers.search.starts import Starts

_DRAWS, _KEPT = 160, 60
_LARGEST = 60  # weights in a sketch
_ROUNDING = 1e-7


class Samples:
    def __init__(self, question: Question, seed: int) -> None:
        space = Space(question)
        points, scorer = list(designed_points(question, 24, seed, plain=1)), Scorer(space)
        starts = Starts(space, points, random.Random(seed))
        sketches = filter(None, (starts.draw(tame=True) for _ in range(_DRAWS)))
        trials = (scorer(sketch, FLOAT) for sketch in sketches if sketch.size <= _LARGEST)
        scopes = (trial.scope for trial in trials if trial.scope and trial.score.fit == 0)
        self.scopes = list(islice(scopes, _KEPT))

    def allow(self, relation: Node) -> bool:
        """Whether the relation fails on none. The one that it fails on is tried first next time."""
        for index, scope in enumerate(self.scopes):
            if _fails(relation, scope):
                self.scopes.insert(0, self.scopes.pop(index))
                return False
        return True


def _fails(relation: Node, scope: Scope) -> bool:
    with suppress(*FAILURES):
        sides = [(scope(smaller), scope(larger)) for smaller, larger in in_order(relation)]
        return any(x - y > _ROUNDING * (1 + abs(y)) for x, y in sides)
    return False
