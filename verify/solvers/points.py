"""A designed set of points: corners, both sides of every kink, tiny and huge values, random ones.

Coordinates are chosen one after another. Each relation that the earlier choices leave with a
single unknown marks the places where it turns from true to false, and the next value is drawn
from those places, from just beside them and from between them. An eps is chosen as the logarithm
of a rational, so that e^eps is rational and the arithmetic exact.
"""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import combinations, groupby, pairwise

from flint import fmpq

from verify.arithmetic import Number, below, exp, is_infinite, log
from verify.arithmetic.simplest import simplest_between
from verify.errors import Undecidable, Undefined
from verify.language.evaluate import Scope
from verify.language.statement import Point
from verify.language.syntax import ZERO, Node, apply, compares_objects
from verify.language.vocabulary import FUNCTIONS, MAX_STEPS, OPERATORS, QUANTITIES
from verify.reductions.question import Question

_ERRORS = (Undefined, Undecidable)
_PLAIN = [fmpq(*v) for v in [(1, 2), (1, 4), (1, 10), (3, 4), (2, 1), (3, 1), (4, 1), (3, 2)]]
_EXTREME = [fmpq(0), fmpq(1), fmpq(-1), fmpq(1, 10**15), fmpq(10**6), fmpq(10**21), fmpq(-(10**6))]
_COUNTS = [fmpq(n) for n in (1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 30, 100, 1001, 10**6)]
_NUDGES = [fmpq(1, 10**9), fmpq(1, 1000)]
_EXPONENTIALS = ("exp", "tanh", "cosh", "sinh")


def designed_points(
    question: Question, count: int, seed: int = 0, plain: float = 1 / 8
) -> Iterator[Point]:
    """Up to `count` distinct points that pass the filters. A fraction, `plain`, comes first."""
    sampler = PointSampler(question, random.Random(seed))
    seen: set[str | None] = set()
    misses = 0
    while len(seen) < count and misses < 60:
        point = sampler.draw(plain=len(seen) + misses < int(count * plain))
        key = None if point is None else repr(point)
        if point is None or key in seen:
            misses += 1
            continue
        seen.add(key)
        misses = 0
        yield point
        if not point:
            return


class PointSampler:
    def __init__(self, question: Question, generator: random.Random) -> None:
        self.question, self.random = question, generator
        statement = question.statement
        formulas = [question.smaller, question.larger or ZERO, *statement.formulas]
        self.logarithmic = logarithmic_names(question)
        self.order = sorted(question.coordinates, key=self._rank)
        self.steps = statement.integers - {"inputs", "outputs"}
        self.filters = self._by_last_coordinate(question.filters)
        edges = [apply("-", *r.args) for r in question.filters if not compares_objects(r)]
        self.edges = self._by_last_coordinate([*edges, *_kinks(formulas)])
        self._needs = cache(self._coordinates_of)
        self._known_roots: dict[tuple[str, ...], list[Number]] = {}

    def _rank(self, coordinate: str) -> int:
        if coordinate in self.question.statement.integers:
            return 0
        return 1 if coordinate in self.logarithmic else 2

    def _by_last_coordinate(self, formulas: Sequence[Node]) -> dict[str, list[Node]]:
        groups: dict[str, list[Node]] = {coordinate: [] for coordinate in ["", *self.order]}
        for formula in dict.fromkeys(formulas):
            if (needs := self._coordinates_of(formula)) <= set(self.order):
                groups[max(needs, key=self.order.index, default="")].append(formula)
        return groups

    def _coordinates_of(self, formula: Node) -> set[str]:
        statement = self.question.statement
        fixed = [statement.objects[o] for o in formula.objects if o in statement.objects]
        names = {n for part in (formula, *fixed) for n in part.names}
        return names | {quantity.text for quantity in statement.unknowns(formula)}

    def draw(self, plain: bool, pinned: Mapping[str, Number] | None = None) -> Point | None:
        """`pinned` holds values for coordinates, or for the exponentials of exponents."""
        point: dict[str, Number] = {}
        if not self._passes("", point):
            return None
        for coordinate in self.order:
            pin = (pinned or {}).get(coordinate)
            for scaled in self._choices(coordinate, point, plain) if pin is None else [pin]:
                with suppress(*_ERRORS):
                    point[coordinate] = self._unscaled(coordinate, scaled)
                    if not is_infinite(point[coordinate]) and self._passes(coordinate, point):
                        break
            else:
                return None
        return point

    def _unscaled(self, coordinate: str, scaled: Number) -> Number:
        return log(scaled) if coordinate in self.logarithmic else scaled

    def _passes(self, coordinate: str, point: Point) -> bool:
        try:
            scope = self.question.statement.scope(point)
            return all(map(scope.satisfies, self.filters[coordinate]))
        except _ERRORS:
            return False

    def _choices(self, coordinate: str, point: Point, plain: bool) -> list[Number]:
        """Values for e^coordinate or for the coordinate, in the order in which to try them."""
        roots = [r for edge in self.edges[coordinate] for r in self._roots(edge, coordinate, point)]
        marks = [mark for mark, _ in groupby(sorted(below(root, 64) for root in roots))]
        if coordinate in self.question.statement.integers:
            near = [fmpq(mark.floor() + step) for mark in marks for step in (-1, 0, 1, 2)]
            most = MAX_STEPS if coordinate in self.steps else 10**9
            kinds = [[n for n in kind if n <= most] for kind in (_COUNTS[:5], _COUNTS, near)]
        else:
            start, width = fmpq(self.random.randrange(1, 90), 100), fmpq(1, 10 if plain else 1000)
            spans = [*pairwise(marks), *((m, m + 8 * (abs(m) or 1)) for m in marks[-1:])]
            inside = [
                simplest_between(low + start * (high - low), low + (start + width) * (high - low))
                for low, high in spans
            ]
            steps = [sign * nudge for nudge in _NUDGES for sign in (1, -1)]
            beside = [mark + step * (abs(mark) or 1) for mark in marks for step in steps]
            kinds = [_PLAIN + inside[:-1], inside, roots, roots, beside, _EXTREME]
        if not plain:
            self.random.shuffle(kinds)
        return [value for kind in kinds for value in self.random.sample(kind, len(kind))]

    def _roots(self, edge: Node, coordinate: str, point: Point) -> list[Number]:
        key = (edge.text, *(repr(point[c]) for c in point if c in self._needs(edge)))
        if key not in self._known_roots:
            self._known_roots[key] = self._find_roots(edge, coordinate, point)
        return self._known_roots[key]

    def _settled(self, formula: Node, coordinate: str, scope: Scope) -> dict[str, Number]:
        """The values of the largest parts of a formula that the coordinate does not change."""
        if not formula.args or formula.op not in OPERATORS.keys() | FUNCTIONS.keys():
            return {}
        if coordinate not in self._needs(formula):
            with suppress(*_ERRORS):
                return {formula.text: scope(formula)}
        return {k: v for x in formula.args for k, v in self._settled(x, coordinate, scope).items()}

    def _find_roots(self, edge: Node, coordinate: str, point: Point) -> list[Number]:
        statement = self.question.statement
        known = dict(point)
        with suppress(*_ERRORS):
            known |= self._settled(edge, coordinate, statement.scope(point))

        def at(value: Number) -> Number:
            values = {**known, coordinate: value}
            return (statement.scope(values) if edge.objects else Scope(values))(edge)

        if coordinate not in self.logarithmic:
            return _roots(at)
        with suppress(*_ERRORS):
            if (root := exact_root(at)) is not None:
                return [exp(root)]
        return _roots(lambda scaled: at(log(scaled)))


def logarithmic_names(question: Question) -> set[str]:
    """The coordinates that appear as exponents."""
    statement = question.statement
    inside = [n for f in question.formulas for n in f.walk() if n.op in _EXPONENTIALS]
    names = {node.names[0] for node in inside if len(node.names) == 1 and not node.objects}
    levels = {level.text for level in question.levels if QUANTITIES[level.op].is_logarithm}
    return (names | levels) - statement.integers


def _kinks(formulas: Sequence[Node]) -> Iterator[Node]:
    """Formulas that change sign at a kink of min, max or abs."""
    for node in (node for formula in formulas for node in formula.walk()):
        if node.op == "abs":
            yield node.args[0]
        elif node.op in ("min", "max"):
            yield from (apply("-", *pair) for pair in combinations(node.args[:6], 2))


def exact_root(function: Callable[[Number], Number]) -> Number | None:
    """The root of a quotient of linear functions, by the cross-ratio, which it keeps."""
    probes = [fmpq(2), fmpq(3), fmpq(5)]
    first, second, third = values = [function(x) for x in probes]
    if any(map(is_infinite, values)) or first == second:
        return None
    if third == 0:
        return probes[2]
    ratio = first * (second - third) / (third * (second - first))
    if ratio == -2:
        return None
    root = (4 + 5 * ratio) / (ratio + 2)
    return root if function(root) == 0 else None


_GRID = sorted([*_EXTREME, *_PLAIN, fmpq(1, 1000), fmpq(20), fmpq(1000)])


def _roots(function: Callable[[Number], Number]) -> list[Number]:
    with suppress(*_ERRORS):
        if (root := exact_root(function)) is not None:
            return [root]
    signs = []
    for value in _GRID:
        with suppress(*_ERRORS):
            signs.append((value, function(value) > 0))
    changes = [(a, b, up) for (a, up), (b, then) in pairwise(signs) if up != then]
    return [root for change in changes for root in _bisected(function, *change)]


def _bisected(function: Callable[[Number], Number], low: fmpq, high: fmpq, up: bool) -> list[fmpq]:
    with suppress(*_ERRORS):
        for _ in range(24):
            middle = (low + high) / 2
            low, high = (middle, high) if (function(middle) > 0) == up else (low, middle)
    return [low, high]
