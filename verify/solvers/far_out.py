"""Candidates beyond the designed points and the range of floats, in each unbounded direction."""

import random
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, cycle, product
from typing import Any

from flint import fmpq

from verify.arithmetic import below
from verify.language.evaluate import Scope
from verify.language.statement import Point
from verify.language.syntax import SIZES, K, Node, apply, number
from verify.model.channels import binary_rows, mix
from verify.model.divergences import Vector
from verify.model.instance import Cascade, Instance, is_matrix, stages_of
from verify.model.repeated import Repeated
from verify.privacy.guarantee import BetweenAllRows
from verify.reductions.question import Question, questions
from verify.solvers.bounds import propose
from verify.solvers.completion import completed
from verify.solvers.points import PointSampler, logarithmic_names
from verify.solvers.search.precision import EXACT
from verify.solvers.search.scoring import FAILURES
from verify.solvers.search.space import Space

_DIGITS, _MOST_DIGITS = 400, 30_000
_TINY = [fmpq(1, 10**_DIGITS), fmpq(1, 10**3000)]
_LARGE = [fmpq(10**4), -fmpq(10**4), fmpq(10**7)]
_REALS = [fmpq(10**_DIGITS), *_LARGE, -fmpq(10**_DIGITS), _TINY[0], 1 - _TINY[0], 1 + _TINY[0]]
_SIZES = [fmpq(10**4), fmpq(10**9), fmpq(10**12)]
_STEPS = [fmpq(n) for n in (150, 300, 1000, 3000, 10**4, 10**5, 10**6, 10**9)]
_SHORT_CASCADES = (2, 12)  # the best last stage of one of these is repeated


def huge_counts(question: Question, seed: int) -> Iterator[Point]:
    """Points with very many letters or copies, where a bound is cheap and a witness may not be."""
    counts = dict.fromkeys([*SIZES, *(n for c in question.statement.copies for n in c.names)])
    return _pinned(question, seed, [n for n in counts if n in question.coordinates], _SIZES)


def is_uniform_in_copies(question: Question) -> bool:
    """Whether nothing offsets a free number of copies, so that the claim is about their limit."""

    def single(node: Node) -> Node | None:
        return node.args[0].rewrite(single) if node.op.endswith("of copies") else None

    statement = question.statement
    others = [h for h in statement.hypotheses if h not in statement.domains and h.names[1:]]
    others += [h for h in statement.hypotheses if h.objects]
    assert question.larger
    offsets = {
        n for x in (question.smaller.rewrite(single), question.larger, *others) for n in x.names
    }
    return any(set(count.names) - offsets for count in statement.copies)


def far_coordinates(question: Question, seed: int) -> Iterator[Instance]:
    """The worst cases where one coordinate, or its exponential, is huge or next to 0 or 1."""
    names = [c for c in question.coordinates if c not in question.statement.integers]
    exponents = [name for name in names if name in logarithmic_names(question)]
    large = [] if question.statement.steps else _LARGE  # each stage multiplies the digits of e^eps
    themselves = _pinned(question, seed, exponents, large, is_scaled=False)
    reals = [*_REALS, *_past_the_constants(question)]
    for point in chain(_pinned(question, seed, names, reals), themselves):
        with suppress(*FAILURES):
            yield from propose(question, point).candidates


def _past_the_constants(question: Question) -> list[fmpq]:
    """Values whose logarithms exceed the statement's large constants, if numbers go that far."""
    nodes = (node for formula in question.statement.formulas for node in formula.walk())
    sizes = (abs(node.value) for node in nodes if node.op == "number")
    largest = max((size for size in sizes if size < _MOST_DIGITS * fmpq(23, 10)), default=0)
    if largest <= _DIGITS:
        return []
    huge = fmpq(10 ** int(min(largest, _MOST_DIGITS)))
    return [huge, 1 / huge]


def _pinned(
    question: Question,
    seed: int,
    names: Sequence[str],
    values: Sequence[fmpq],
    is_scaled: bool = True,
) -> Iterator[Point]:
    """For each name and value: the rest once at plain values, and once at any."""
    sampler, seen = PointSampler(question, random.Random(seed)), set()
    if not is_scaled:
        sampler.logarithmic -= set(names)
    for plain, value, name in product((True, False), values, names):
        point = sampler.draw(plain, {name: value})
        if point is not None and repr(point) not in seen:
            seen.add(repr(point))
            yield point


def long_cascades(question: Question, seed: int) -> Iterator[Instance]:
    """The worst cases of short cascades, and randomized response, with the last stage repeated."""
    if not (names := [steps.text for steps in question.statement.steps if steps.op == "name"]):
        return
    shorter = [_with_steps(question, length) for length in _SHORT_CASCADES]
    for point in _pinned(question, seed, names[:1], _STEPS):
        for short in shorter:
            with suppress(*FAILURES, LookupError):
                for instance in (*propose(short, point).candidates, *_responses(question, point)):
                    yield from _lengthened(instance, point, names[0])


def _with_steps(question: Question, length: int) -> Question:
    def shortened(node: Node) -> Node | None:
        if node.op != "over_stages":
            return None
        return apply(node.op, node.args[0], number(length), node.args[2])

    assert question.larger
    statement, goal = question.statement, apply("<=", question.smaller, question.larger)
    hypotheses = tuple(hypothesis.rewrite(shortened) for hypothesis in statement.hypotheses)
    return questions(replace(statement, goals=(goal,), hypotheses=hypotheses))[0]


def _responses(question: Question, point: Point) -> Iterator[Instance]:
    """Two stages of binary randomized response, on inputs that are certain and differ."""
    statement, scope = question.statement, question.statement.scope(point)
    inputs = (name for name, axes in statement.alphabets.axes.items() if len(axes) == 1)
    corners = dict(zip(inputs, cycle(_corners(2)[:2])))
    for a, delta in question.facts.stages[0].facts.of(BetweenAllRows):
        flip = (1 - below(scope(delta), 64)) / (below(scope(a), 64) + 1)
        objects = corners | {K.text: Cascade([binary_rows(1 - flip, flip)] * 2)}
        yield completed(statement, Instance(objects, {n: point[n] for n in statement.parameters}))


def _lengthened(instance: Instance, point: Point, steps: str) -> Iterator[Instance]:
    *earlier, last = stages_of(instance[K.text])
    with suppress(*FAILURES):
        longer = Cascade([*earlier, Repeated(last, int(point[steps]) - len(earlier))])
        parameters = {**instance.parameters, steps: point[steps]}
        yield instance.with_objects({K.text: longer}).with_parameters(parameters)


def tiny_masses(question: Question, starts: Iterable[Instance]) -> Iterator[Instance]:
    """Instances and their corners, with a tiny mass for each 0 of one object at a time."""
    space, fixed = Space(question), question.statement.objects
    for start in (instance for instance in starts if not instance.counts):
        inputs = [name for name in start.distributions if name not in fixed]
        for corner, tiny in product(_at_corners(start, inputs), _TINY):
            for name, found in corner.objects.items():
                is_free = name not in fixed and not isinstance(found, Cascade)
                if is_free and (soft := _softened(found, tiny)) != found:
                    yield _refitted(space, corner.with_objects({name: soft}))


def _corners(size: int) -> list[Vector]:
    certain = [tuple(fmpq(letter == at) for letter in range(size)) for at in (0, 1)]
    return [*certain, mix(fmpq(1, 2), *certain)]


def _at_corners(start: Instance, inputs: Sequence[str]) -> Iterator[Instance]:
    yield start
    for pattern in ((0, 1), (0, 0), (0, 2), (2, 0)) if inputs else ():
        chosen = zip(inputs, cycle(pattern))
        yield start.with_objects({name: _corners(len(start[name]))[at] for name, at in chosen})


def _softened(found: Any, tiny: fmpq) -> Any:
    if is_matrix(found):
        return tuple(_softened(row, tiny) for row in found)
    zeros = sum(mass == 0 for mass in found)
    return tuple(tiny if mass == 0 else mass * (1 - zeros * tiny) for mass in found)


def _refitted(space: Space, instance: Instance) -> Instance:
    """With each parameter that only bounds a quantity as tight as it can be."""
    values = dict(instance.parameters)
    with suppress(*FAILURES):
        for late in space.late:
            values[late.name] = late.clip(late.tightest, Scope(values, instance), EXACT)
    return instance.with_parameters(values)
