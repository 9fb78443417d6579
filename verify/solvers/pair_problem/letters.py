"""The pair problem's columns. Numbers are balls, whose radii tell a pivot from a rounding error.

Row 0 is the objective, rows 1 and 2 are the masses, and the limits follow. A ratio is made linear
as Charnes and Cooper do: the letters inside the event count apart from the others, everything is
divided by the denominator, and one more row sets that to 1.
"""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from flint import arb, arb_mat

from verify.reductions.pair_problem.program import Limit, Problem, Ratio
from verify.reductions.pair_problem.terms import Convex, Hinge, Term, Weighted, ball

_ZERO, _ONE = arb(0), arb(1)
FAR = 2**80  # log(p/q) of the letter that stands for q = 0
_FAR_FOR_ANY_F = 2**9
_STRIDE = 80
_START = (0, 0.25, 0.75, 1.5, 3, 6, 12)


@dataclass(eq=False)
class LetterColumn:
    entries: arb_mat
    row: int | None = None  # that it is the slack of


@dataclass(eq=False)
class Letter(LetterColumn):
    """`entries` are those of the masses p and q, and `slopes` their derivatives in p and in q."""

    arc: "Arc" = field(kw_only=True)
    t: arb = field(kw_only=True)
    p: arb = field(kw_only=True)
    q: arb = field(kw_only=True)
    slopes: arb_mat = field(kw_only=True)

    @property
    def is_end(self) -> bool:
        return self is self.arc.letters[0] or self is self.arc.letters[-1]


class Arc:
    """The letters between two kinks, in the order of t = log(p/q). Each hinge is linear there."""

    def __init__(self, rows: Sequence[Weighted], linear: arb_mat, low: arb, high: arb) -> None:
        self.smooth: list[Term] = [t for row in rows for _, t in row if not isinstance(t, Hinge)]
        self.weights, self.linear = arb_mat(len(rows), len(self.smooth)), arb_mat(linear)
        inside, count = _masses(between(low, high)), 0
        for i, weight, term in ((i, ball(w), t) for i, row in enumerate(rows) for w, t in row):
            if isinstance(term, Hinge):
                for j, slope in enumerate(term.slopes if term.jet(*inside)[0] > 0 else ()):
                    self.linear[i, j] += weight * slope
            else:
                self.weights[i, count], count = weight, count + 1
        start = sorted({sign * t for t in _START for sign in (1, -1)}) if self.smooth else []
        inner = [arb(t) for t in start if low + 0.01 < t < high - 0.01]
        self.letters = [self.letter(t) for t in ([low, *inner, high] if low < high else [low])]

    def slopes(self, p: arb, q: arb) -> arb_mat:
        if not self.smooth:
            return self.linear
        return self.weights * arb_mat([term.jet(p, q)[1:] for term in self.smooth]) + self.linear

    def letter(self, t: arb) -> Letter:
        """Scaled so that its largest entry is about 1."""
        p, q = _masses(t)
        slopes = self.slopes(p, q)
        entries = slopes * arb_mat([[p], [q]])
        if any(isinstance(term, Convex) for term in self.smooth):  # its slopes jump at a kink
            values = arb_mat([[term.jet(p, q)[0]] for term in self.smooth])
            entries = self.weights * values + self.linear * arb_mat([[p], [q]])
        scale = (1 / max(abs(x.mid()) for x in entries.entries())).mid()
        return Letter(entries * scale, arc=self, t=t, p=p * scale, q=q * scale, slopes=slopes)

    def add(self, t: arb) -> bool:
        """Whether it was a new letter of this arc."""
        at = bisect(self.letters, t, key=lambda letter: letter.t)
        if is_new := 0 < at < len(self.letters) and self.letters[at - 1].t < t:
            self.letters.insert(at, self.letter(t))
        return is_new


def _masses(t: arb) -> tuple[arb, arb]:
    return (t.exp().mid(), _ONE) if t < 0 else (_ONE, (-t).exp().mid())


def between(low: arb, high: arb) -> arb:
    """The middle, or a step outwards over which the masses change by less than the precision."""
    if low + high < 0:
        return -between(-high, -low)
    start = low.max(_ZERO)
    outwards = start + (start + 1).min(arb(_STRIDE)) if start < _STRIDE**2 else start * start
    return outwards.min((low + high) / 2).mid()


def arcs(problem: Problem, limits: Sequence[Limit]) -> list[Arc]:
    objective, is_ratio = problem.objective, isinstance(problem.objective, Ratio)
    rows = [[] if isinstance(objective, Ratio) else objective, [], [], *(x.terms for x in limits)]
    rows += [[]] * is_ratio
    terms = [term for row in rows for _, term in row]
    far = arb(_FAR_FOR_ANY_F if any(isinstance(term, Convex) for term in terms) else FAR)
    low, high = (ball(x).log().mid().max(-far) if x > 0 else -far for x in problem.support)
    slopes = (term.slopes for term in terms if isinstance(term, Hinge))
    kinks = sorted(t for a, b in slopes if a * b < 0 and low < (t := (-b / a).log().mid()) < -high)
    ends = [(x, y) for x, y in pairwise([low, *kinks, -high]) if x < y] or [(low, low)]
    linear = [arb_mat(len(rows), 2)]
    linear[0][1, 0] = linear[0][2, 1] = 1
    if isinstance(objective, Ratio):
        linear.append(inside := arb_mat(linear[0]))
        for row, weight in ((0, objective.first), (len(rows) - 1, objective.second)):
            inside[row, 0], inside[row, 1] = ball(weight), ball(1 - weight)
    return [Arc(rows, part, *both) for part in linear for both in ends]
