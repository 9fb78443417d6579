"""The search itself: sample extremes, climb in floats, polish, and go on in exact arithmetic."""

import random
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count

from verify.model.instance import Instance
from verify.progress import progress
from verify.reductions.question import Question
from verify.solvers.points import designed_points
from verify.solvers.search.climb import Climb
from verify.solvers.search.precision import EXACT, FLOAT
from verify.solvers.search.scoring import FAILURES, WORST, Scorer, Trial
from verify.solvers.search.sketch import Sketch, sketch_of
from verify.solvers.search.space import Space
from verify.solvers.search.starts import MAX_OUTPUTS, Starts

_POINTS = 32
_FIRST_SAMPLE, _SAMPLE = 240, 60
_CHECKED = 4  # of the best in each sample, in exact arithmetic
_TIE = 1e-9  # floats cannot tell a claim's sides apart within this share
_CLOSE = 0.03  # near enough to the best to be worth exact arithmetic
_POLISH_FROM = 2  # the first rounds do without SciPy, which is slow to load


class Search:
    """Can be run again with a further allowance. The same seed and work give the same proposals."""

    def __init__(
        self, question: Question, seed: int, hints: Iterable[Instance] = (), finite: bool = False
    ) -> None:
        self.space = Space(question)
        self.scorer = Scorer(self.space, finite)
        points = list(designed_points(question, _POINTS, seed))
        self.starts = Starts(self.space, points, random.Random(seed))
        self.hints = list(self._sketches(hints))
        self.is_claim = question.larger is not None
        self.best = Trial(WORST, Sketch({}, {}, ()), None)  # in exact arithmetic
        self.shapes: set[tuple[int, int]] = set()
        self._rounds = count()

    def _sketches(self, hints: Iterable[Instance]) -> Iterator[Sketch]:
        for hint in hints:
            with suppress(*FAILURES, LookupError):
                if len((hint.K or [()])[0]) <= MAX_OUTPUTS:
                    yield sketch_of(hint, self.space.free)

    def run(self, work: float, seconds: float) -> Iterator[Instance]:
        """Exact instances that seem to meet the hypotheses, each better than the last."""
        scorer = self.scorer
        scorer.allow(work, seconds)
        with progress("searching", work) as advance:
            while not scorer.is_spent:
                before = scorer.work
                for trial in self._round(next(self._rounds)):
                    breaks = self.is_claim and trial.score > (0, 0)
                    if trial.scope and (trial.score > self.best.score or breaks):
                        self.best = trial
                        yield from [trial.scope.instance] if trial.score.fit == 0 else []
                scorer.work += 1
                advance(min(scorer.work, scorer.allowance) - before)

    def _round(self, index: int) -> Iterator[Trial]:
        """Exact trials from one sample, and from the climb that starts at its best."""
        sample = self._sample(index)
        checked = []
        for trial in sample[:_CHECKED]:
            checked.append((self.scorer(trial.sketch, EXACT), trial))
            yield checked[-1][0]
        if not checked:
            return
        exact, rough = max(checked, key=lambda pair: pair[0].score)
        rough = Climb(self.scorer, rough, FLOAT).run(sweeps=12, least_gain=0.01)
        for sketch in self._refined(rough, index):
            exact = max(exact, self.scorer(sketch, EXACT), key=lambda trial: trial.score)
            yield exact
        if self._is_promising(exact):
            least_gain = 0.1 if self.is_claim else 1e-13
            yield Climb(self.scorer, exact, EXACT, step=0.1).run(sweeps=30, least_gain=least_gain)

    def _sample(self, index: int) -> list[Trial]:
        """The best first. Every other round ignores ties, which are mostly trivial equalities."""
        is_tame = index % 2 == 1
        sketches = [] if index else list(self.hints)
        size = _FIRST_SAMPLE if index == 0 else _SAMPLE
        if index % 4 == 2 and self.hints:
            sketches, size = [self.hints[index // 4 % len(self.hints)]], 0
        sketches += filter(
            None, (self.starts.draw(is_tame or (not index and i < size / 2)) for i in range(size))
        )
        trials = [self.scorer(sketch, FLOAT) for sketch in sketches if not self.scorer.is_spent]
        self.shapes |= {_shape(trial.scope.instance) for trial in trials if trial.scope}
        if is_tame and self.is_claim:
            trials = [trial for trial in trials if abs(trial.score.value) > _TIE]
        return sorted(trials, key=lambda trial: trial.score, reverse=True)

    def _refined(self, rough: Trial, index: int) -> Iterator[Sketch]:
        yield rough.sketch
        if index >= _POLISH_FROM and not self.scorer.is_spent:
            from verify.solvers.search.polish import polished

            yield from polished(self.scorer, rough)

    def _is_promising(self, trial: Trial) -> bool:
        fit, value = trial.score
        if fit or self.best.score.fit:
            return fit > -_TIE
        if self.is_claim:
            return value > -_CLOSE or trial is self.best
        best = float(self.best.score.value)
        return trial is self.best or float(value) > best - _TIE * abs(best)


def _shape(instance: Instance) -> tuple[int, int]:
    return sum(instance.multiplicities), len((instance.K or [()])[0])
