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
from verify.solvers.search.sketch import Sketch
from verify.solvers.search.space import Space
from verify.solvers.search.starts import Starts

_DRAWS, _KEPT = 160, 60
_LARGEST = 60  # weights in a sketch
_ROUNDING = 1e-7


class Samples:
    def __init__(self, question: Question, seed: int, count: int = _KEPT) -> None:
        space = Space(question)
        points, scorer = list(designed_points(question, 24, seed, plain=1)), Scorer(space)
        starts = Starts(space, points, random.Random(seed))
        drawn = filter(None, (starts.draw(tame=True) for _ in range(_DRAWS)))
        sketches = (_with_few_copies(question, sketch) for sketch in drawn)
        small = (s for s in sketches if s.size <= _LARGEST and _has_few_letters(question, s))
        trials = (scorer(sketch, FLOAT) for sketch in small)
        scopes = (trial.scope for trial in trials if trial.scope and trial.score.fit == 0)
        self.scopes = list(islice(scopes, count))

    def allow(self, relation: Node) -> bool:
        """Whether the relation fails on none. The one that it fails on is tried first next time."""
        for index, scope in enumerate(self.scopes):
            if _fails(relation, scope):
                self.scopes.insert(0, self.scopes.pop(index))
                return False
        return True


def _with_few_copies(question: Question, sketch: Sketch) -> Sketch:
    for count in (n.text for n in question.statement.copies if n.text in sketch.parameters):
        sketch = sketch.with_parameter(count, min(sketch.parameters[count], 2.0))
    return sketch


def _has_few_letters(question: Question, sketch: Sketch) -> bool:
    """Its products are written out, and a measure between their rows visits every pair."""
    statement = question.statement
    nodes = (node for formula in statement.formulas for node in formula.walk())
    if not any(node.op.startswith(("product", "joint")) for node in nodes):
        return True
    letters = max(sketch.height, *map(len, sketch.weights.values()), 0)
    return letters <= 3


def _fails(relation: Node, scope: Scope) -> bool:
    with suppress(*FAILURES):
        sides = [(float(scope(x)), float(scope(y))) for x, y in in_order(relation)]
        return any(x - y > _ROUNDING * (1 + abs(y)) for x, y in sides)
    return False
