"""The search itself: sample extremes, climb in floats, polish, and go on in exact arithmetic."""

import random
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count, takewhile
from operator import attrgetter

from verify.checker.witness import admit
from verify.errors import Rejected
from verify.language.evaluate import Scope
from verify.language.syntax import SIZES
from verify.model.instance import Instance
from verify.progress import progress
from verify.reductions.question import Question
from verify.solvers.points import designed_points
from verify.solvers.search.climb import Climb
from verify.solvers.search.equations import on_the_equations
from verify.solvers.search.precision import EXACT, FLOAT
from verify.solvers.search.scoring import FAILURES, WORST, Score, Scored, Scorer
from verify.solvers.search.sketch import Sketch, sketch_of
from verify.solvers.search.space import Space
from verify.solvers.search.starts import MAX_OUTPUTS, Starts

_POINTS = 32
_FIRST_SAMPLE, _SAMPLES, _VARIATIONS = 200, (60, 60, 6), 60
_BY_SCORE = attrgetter("score")
_CHECKED = 4  # of the best in each sample, in exact arithmetic
_TIE = 1e-9  # floats cannot tell a claim's sides apart within this relative error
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
        self.best = Scored(WORST, Sketch({}, {}), None)  # in exact arithmetic
        self.near_miss: Scored | None = None  # breaks the claim, but is not exactly feasible
        self.shapes: set[tuple[int, int]] = set()
        self._rounds = count()

    def _sketches(self, hints: Iterable[Instance]) -> Iterator[Sketch]:
        """A relaxed question's witness is of use only if its alphabets are the right size."""
        for hint in hints:
            with suppress(*FAILURES, LookupError):
                wanted = [self.space.statement.size(which) for which in SIZES]
                pairs = zip(wanted, self.space.shape(hint), strict=True)
                fits = all(size is None or Scope(hint.parameters)(size) == n for size, n in pairs)
                if fits and self.space.shape(hint)[1] <= MAX_OUTPUTS:
                    yield sketch_of(hint, self.space.free)

    def run(self, work: float, seconds: float) -> Iterator[Instance]:
        """Exact instances that meet the hypotheses, each better than the last."""
        scorer = self.scorer
        scorer.allow(work, seconds)
        with progress("searching", work) as advance:
            while not scorer.is_spent:
                before = scorer.work
                with suppress(*FAILURES):  # a value beyond the floats ends only its round
                    yield from self._improvements(self._round(next(self._rounds)))
                scorer.work += 1
                advance(min(scorer.work, scorer.allowance) - before)

    def _improvements(self, trials: Iterable[Scored]) -> Iterator[Instance]:
        """Every seeming counterexample counts as one, since the caller may want another."""
        for trial in trials:
            breaks = self.is_claim and trial.score > (0, 0)
            if trial.scope and trial.score.fit == 0 and (trial.score > self.best.score or breaks):
                try:
                    admit(self.space.statement, trial.scope.instance)
                except Rejected:
                    self.near_miss = trial if breaks else self.near_miss
                else:
                    self.best = trial
                    yield trial.scope.instance

    def _round(self, index: int) -> Iterator[Scored]:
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
            exact = max(exact, self._exactly(sketch), key=_BY_SCORE)
            yield exact
        if self._is_promising(exact):
            least_gain = 0.1 if self.is_claim else 1e-13
            yield Climb(self.scorer, exact, EXACT, step=0.1).run(sweeps=30, least_gain=least_gain)

    def _sample(self, index: int) -> list[Scored]:
        """The best first. Every other round ignores ties, which are mostly trivial equalities."""
        is_tame = index % 2 == 1

        def rank(trial: Scored) -> Score:
            fit, value = trial.score
            if self.is_claim and fit == 0 and value > FLOAT.clear_margin:  # the smallest will do
                return Score(0, 1 + 1 / (1 + trial.sketch.size))
            return WORST if is_tame and self.is_claim and abs(value) < _TIE else trial.score

        trials = list(self._scored(self._fresh(index, is_tame)))
        for _ in range(_VARIATIONS if trials else 0):
            trials += self._scored([self.starts.varied(max(trials, key=rank).sketch, is_tame)])
        return sorted(trials, key=rank, reverse=True)

    def _fresh(self, index: int, is_tame: bool) -> Iterator[Sketch | None]:
        if index == 0:
            yield from self.hints
            yield from (self.starts.draw(tame=i % 2 == 0) for i in range(_FIRST_SAMPLE))
        elif index % 4 == 2 and index // 4 < len(self.hints):
            yield self.hints[index // 4]
        else:  # a small sample lets an alphabet have its turn that does not shine at first
            yield from (self.starts.draw(is_tame) for _ in range(_SAMPLES[index % 3]))

    def _scored(self, sketches: Iterable[Sketch | None]) -> Iterator[Scored]:
        for sketch in takewhile(lambda _: not self.scorer.is_spent, filter(None, sketches)):
            if (trial := self.scorer(sketch, FLOAT)).scope:
                self.shapes.add(self.space.shape(trial.scope.instance))
                yield trial

    def _exactly(self, sketch: Sketch) -> Scored:
        trial = self.scorer(sketch, EXACT)
        if trial.scope and -_TIE < trial.score.fit < 0:
            with suppress(*FAILURES):
                for scope in on_the_equations(self.space, trial.scope.instance):
                    trial = max(trial, self.scorer.judged(sketch, scope, EXACT), key=_BY_SCORE)
        return trial

    def _refined(self, rough: Scored, index: int) -> Iterator[Sketch]:
        yield rough.sketch
        if fewer := self.starts.with_fewest_copies(rough.sketch):  # no climb changes a count
            start = self.scorer(fewer, FLOAT)
            yield Climb(self.scorer, start, FLOAT).run(sweeps=12, least_gain=0.01).sketch
        if index >= _POLISH_FROM and not self.scorer.is_spent:
            from verify.solvers.search.polish import polished

            yield from polished(self.scorer, rough)

    def _is_promising(self, trial: Scored) -> bool:
        fit, value = trial.score
        if fit or self.best.score.fit:
            return fit > -_TIE
        if self.is_claim:
            return value > -_CLOSE or trial is self.best
        best = float(self.best.score.value)
        return trial is self.best or float(value) > best - _TIE * abs(best)
