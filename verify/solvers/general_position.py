"""Move an instance by tiny random steps, in every direction that the hypotheses leave open.

The result has no coincidence that they do not force: an entry stays 0, or two rows stay equal, only
if no step that would end it is allowed. Each round takes far smaller steps than the last, and so
fits into the slack that the last one made.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice, product
from typing import Any, TypeAlias

from flint import fmpq

from verify.arithmetic import Number, total
from verify.errors import Undecidable, Undefined
from verify.language.evaluate import Scope
from verify.language.statement import Statement
from verify.language.syntax import Node, compares_objects, in_order
from verify.language.vocabulary import quantities
from verify.model.instance import Instance, is_matrix, stages_of, with_stages
from verify.solvers.points import exact_root

_STEPS = [fmpq(1, 2 ** (24 * round_)) for round_ in (1, 2, 3)]
_FINEST = fmpq(1, 2**96)
_MOST_ENTRIES = 36  # of one object, to move singly

Move: TypeAlias = Callable[[Instance], Instance]
Line: TypeAlias = Callable[[fmpq], Move]  # the moves in one direction, by their length


def step_of(name: str) -> fmpq:
    """A tiny number that has nothing to do with any other."""
    return _STEPS[0] * _weight(random.Random(name))


def in_general_position(
    statement: Statement, start: Scope, prefer: Callable[[Scope], bool]
) -> Scope:
    """If `prefer` holds at the start, it is kept wherever there is a choice of direction."""
    walk = _Walk(statement, start, prefer if prefer(start) else None)
    for step in _STEPS:
        if not walk.prefer and walk.take([walk.of_everything(step)]):
            break
        for name in walk.reals:
            walk.take(walk.of_parameter(name, step))
        for name in walk.free:
            if walk.prefer or not walk.take([walk.of_object(name, step)]):
                walk.take([walk.of_rows_alike(name, step)])
                for both_ways in walk.of_entries(name, step):
                    walk.take(both_ways)
    for equation in walk.crossed:
        walk.restore(equation)
    return walk.scope


class _Walk:
    def __init__(
        self, statement: Statement, start: Scope, prefer: Callable[[Scope], bool] | None
    ) -> None:
        self.statement, self.scope, self.prefer = statement, start, prefer
        self.random = random.Random(repr(start.values))
        self.reals = [name for name in statement.parameters if name not in statement.integers]
        self.free = sorted(start.instance.objects.keys() - statement.objects.keys())
        self.crossed = [h for h in statement.hypotheses if self._is_crossed(h)]
        self.hypotheses = [h for h in statement.hypotheses if h not in self.crossed]

    def take(self, moves: Sequence[Move]) -> bool:
        """Make one of the moves that are allowed, if there is any."""
        allowed = (s for s in map(self._after, moves) if s and self._is_allowed(s))
        chosen = max(allowed, key=self.prefer, default=None) if self.prefer else next(allowed, None)
        self.scope = chosen or self.scope
        return chosen is not None

    def restore(self, equation: Node) -> None:
        """Meet a crossed equation again, if it is a quotient of linear functions of one step."""

        def gap(line: Line, by: Number) -> Number:
            if type(by) is not fmpq or not (scope := self._after(line(by * _FINEST))):
                raise Undecidable("a step that is not allowed")
            return scope(equation.args[0]) - scope(equation.args[1])

        for line in () if compares_objects(equation) else self._lines(equation):
            with suppress(Undefined, Undecidable):
                root = exact_root(partial(gap, line))
                if type(root) is fmpq and self.take([line(root * _FINEST)]):
                    self.hypotheses.append(equation)
                    return

    def of_parameter(self, name: str, step: fmpq) -> list[Move]:
        by = step * _weight(self.random)
        return [partial(_shifted, name, sign * by) for sign in self.random.sample((1, -1), 2)]

    def of_object(self, name: str, step: fmpq) -> Move:
        return _of_rows(name, lambda _, row: [step * _weight(self.random) for _ in row])

    def of_rows_alike(self, name: str, step: fmpq) -> Move:
        seed = self.random.random()

        def added(_: int, row: Sequence[Number]) -> list[Number]:
            same = random.Random(seed)
            return [step * _weight(same) for _ in row]

        return _of_rows(name, added)

    def of_entries(self, name: str, step: fmpq) -> Iterator[list[Move]]:
        for line in self._along_entries(name):
            by = step * _weight(self.random)
            yield [line(by), line(-by)]

    def of_everything(self, step: fmpq) -> Move:
        def moved(instance: Instance) -> Instance:
            for name in self.reals:
                instance = _shifted(name, step * _weight(self.random), instance)
            for name in self.free:
                instance = self.of_object(name, step)(instance)
            return instance

        return moved

    def _along_entries(self, name: str) -> Iterator[Line]:
        def moved(at: tuple[int, int], by: fmpq) -> Move:
            return _of_rows(name, lambda i, row: [by * ((i, j) == at) for j in range(len(row))])

        found = self.scope.instance[name]
        rows = found if is_matrix(found) else [found]
        places = product(range(len(rows)), range(len(rows[0])))
        return (partial(moved, at) for at in islice(places, _MOST_ENTRIES))

    def _lines(self, hypothesis: Node) -> Iterator[Line]:
        yield from (partial(partial, _shifted, name) for name in self.reals)
        for name in sorted(hypothesis.objects.intersection(self.free)):
            yield from self._along_entries(name)

    def _after(self, move: Move) -> Scope | None:
        """None if the move leaves a probability negative."""
        with suppress(Undefined, Undecidable):
            instance = move(self.scope.instance.with_parameters(self.scope.values))
            listed = self.statement.scope(instance.parameters).instance.objects
            instance = instance.with_objects(listed)
            if all(x >= 0 for found in instance.objects.values() for x in _entries(found)):
                return Scope(instance.parameters, instance)
        return None

    def _is_allowed(self, scope: Scope) -> bool:
        with suppress(Undecidable):
            return all(map(scope.satisfies, self.hypotheses))
        return False

    def _is_crossed(self, hypothesis: Node) -> bool:
        """Whether it is an equation that steps break in both directions.

        No random step meets it, but between any two such steps lies a point that does.
        """
        pairs = {pair for h in self.statement.hypotheses if quantities(h) for pair in in_order(h)}
        if hypothesis.op != "==" and not any(p[::-1] in pairs for p in in_order(hypothesis)):
            return False
        moves = [line(by) for line in self._lines(hypothesis) for by in (_STEPS[0], -_STEPS[0])]
        signs: set[tuple[int, bool]] = set()
        for scope in filter(None, map(self._after, moves)):
            with suppress(Undefined, Undecidable):
                sides = zip(*(_entries(scope(side)) for side in hypothesis.args), strict=False)
                signs |= {(place, bool(x < y)) for place, (x, y) in enumerate(sides) if x != y}
        return bool(signs) and all((place, not is_less) in signs for place, is_less in signs)


def _shifted(name: str, by: fmpq, instance: Instance) -> Instance:
    return instance.with_parameters({**instance.parameters, name: instance.parameters[name] + by})


def _of_rows(name: str, added: Callable[[int, Sequence[Number]], Sequence[Number]]) -> Move:
    """Add masses to each row of an object, and scale the row so that it sums to 1 again."""

    def row(i: int, old: Sequence[Number], counts: Sequence[int] = ()) -> tuple[Number, ...]:
        more = added(i, old)
        mass = 1 + total(n * x for n, x in zip(counts or [1] * len(old), more, strict=True))
        return tuple((x + y) / mass for x, y in zip(old, more, strict=True))

    def moved(instance: Instance) -> Instance:
        if not is_matrix(found := instance[name]):
            return instance.with_objects({name: row(0, found, instance.multiplicities(name))})
        stages = [tuple(row(*each) for each in enumerate(stage)) for stage in stages_of(found)]
        return instance.with_objects({name: with_stages(found, stages)})

    return moved


def _entries(found: Any) -> list[Number]:
    if not isinstance(found, tuple | list):
        return [found]
    return [x for stage in stages_of(found) for row in stage for x in _entries(row)]


def _weight(source: random.Random) -> fmpq:
    return fmpq(source.randrange(2**12, 2**13), 2**13)
