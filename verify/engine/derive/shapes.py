"""The f-divergence that one optimal basis of column shapes gives, as a formula.

The basis is found at one point. Its weights solve linear equations that are rational in the
parameters, so it is a mechanism with formulas for entries, and the definition does the rest.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import prod

from flint import fmpq, fmpq_mpoly

from verify.arithmetic import INF, Number, is_infinite
from verify.arithmetic.rational_function import RationalFunction
from verify.checker.calculus.elements import whole
from verify.checker.regions import powers, symbolic_scope
from verify.checker.symbolic.cases import Branch, each_case, value_at
from verify.checker.symbolic.field import constant
from verify.checker.symbolic.term import Term
from verify.checker.vertices import vertex
from verify.engine.derive.extremal import written
from verify.engine.derive.piece import Extremal
from verify.errors import Undecidable
from verify.language.evaluate import Scope
from verify.language.statement import Point
from verify.language.syntax import INFINITY, Node, name
from verify.model.channels import dot
from verify.model.divergences import Matrix
from verify.privacy.guarantee import MadeOfRays
from verify.reductions import columns, families
from verify.reductions.columns import RayFamily
from verify.reductions.f_divergence import F_DIVERGENCE
from verify.reductions.input_pairs import Pair
from verify.reductions.program import Program, Solution
from verify.reductions.question import Question
from verify.results.algebra import Writer
from verify.solvers.linear import solve
from verify.solvers.witnesses.columns import (
    matrix,
)
from verify.solvers.witnesses.roles import in_roles


def applies(question: Question) -> bool:
    """One f-divergence of the outputs, under one class and hockey-stick limits on the inputs."""
    facts = question.facts
    classes = len(facts.of(MadeOfRays))
    is_whole = [(t.formula, t.reduction) for t in question.targets] == [
        (question.smaller, F_DIVERGENCE)
    ]
    is_plain = classes == 1 and len(facts.upper) == classes + len(facts.limits)
    return (
        is_whole
        and is_plain
        and question.statement.alphabets.is_standard
        and not facts.objects
        and not facts.output_floors
    )


def piece_at(question: Question, point: Point, seconds: float) -> tuple[Node, list[Extremal]]:
    """The formula that is the worst case around a point, and the mechanism that gives it."""
    found = next(each_case(partial(_piece, question, point), seconds), None)
    if found is None:
        raise Undecidable("a point that the symbols cannot take")
    return found


def _piece(question: Question, point: Point, branch: Branch) -> tuple[Node, list[Extremal]]:
    scope, facts = symbolic_scope(question, branch), question.facts
    _pin(question, point, branch, scope)
    candidates = [family for group in families.groups(facts, scope) for family in group]
    if not candidates:
        raise Undecidable("under PML a divergence needs a given number of inputs")
    gain = columns.gain_of(question.smaller, question.statement.scope(point))
    solved = [(_solved(family, gain, branch), family) for family in candidates]
    solution, family = max(solved, key=lambda both: both[0].optimum if both[0] else INF)
    if solution is None:
        return INFINITY, []
    pair, rows = family.pair, _mechanism(family, solution, branch)
    value = Scope(scope.values, in_roles(rows, pair.p, pair.q))(question.smaller)
    value = _without_squares(branch.element(value), branch)
    write = Writer(branch.field, branch.find() or {})
    extremal = written(question, in_roles(rows, pair.p, pair.q), branch, write, [()])
    return write(value), [] if pair.counts else [extremal]


def _without_squares(x: RationalFunction, branch: Branch) -> RationalFunction:
    """Take the squares out of each square root that x is linear in, signed as at the point."""
    field, model = branch.field, branch.find() or {}
    for index, (kind, inside, degree) in enumerate(list(field.meanings)):
        is_linear = x.numerator.degrees()[index] == 1 and x.denominator.degrees()[index] <= 0
        if (kind, degree) == ("root", 2) and is_linear:
            outside = _square_part(inside.numerator) / _square_part(inside.denominator)
            outside *= -1 if value_at(outside, model) < 0 else 1
            rest = inside / outside**2
            root = outside if (rest - 1).is_zero() else outside * field.power(rest, fmpq(1, 2))
            slope = RationalFunction(x.numerator.derivative(index), x.denominator)
            x += slope * (root - field.generator(index))
    return x


def _square_part(polynomial: fmpq_mpoly) -> RationalFunction:
    halves = (whole(factor) ** (count // 2) for factor, count in polynomial.factor()[1])
    return prod(halves, start=constant(1))


def _pin(question: Question, point: Point, branch: Branch, scope: Scope) -> None:
    """Make every comparison come out as it does at the point."""
    exact = question.statement.scope(point)
    for node in (*powers(question), *map(name, question.statement.parameters)):
        if isinstance(exact(node), fmpq):
            branch.assume(scope(node) == exact(node))


def _program(family: RayFamily, branch: Branch) -> Program:
    """The constraints alone, which have no logarithm in them."""
    return columns.program(family, [0] * len(family.rays)).map(branch.element)


def _solved(family: RayFamily, gain: columns.Gain, branch: Branch) -> Solution | None:
    """The optimum at the point, or None if it is infinite."""
    shapes = _program(family, branch)
    model = branch.find() or {}

    def at_point(x: Number) -> fmpq:
        return value_at(branch.element(x), model)

    pair = Pair(*(list(map(at_point, masses)) for masses in family.pair[:2]))
    gains = [gain(pair, list(map(at_point, ray.entries))) for ray in family.rays]
    if any(map(is_infinite, gains)):
        return None
    return solve(replace(shapes.map(at_point), objective=columns.program(family, gains).objective))


def _mechanism(family: RayFamily, solution: Solution, branch: Branch) -> Matrix:
    """The basis's columns, with those of one likelihood ratio merged."""
    if (found := vertex(_program(family, branch), solution.basis, branch.field)) is None:
        raise Undecidable("a basis that does not carry over to the symbols")
    merged: dict[str, Sequence[Number]] = {}
    for ray in (ray for ray in family.rays if solution.values.get(ray.name)):
        column = [Term.of(branch, found.values[ray.name]) * entry for entry in ray.entries]
        p, q = (branch.element(dot(masses, column)) for masses in family.pair[:2])
        key = "" if (p + q).is_zero() else repr(p / (p + q))
        merged[key] = [
            x + y for x, y in zip(column, merged.get(key, [0] * len(column)), strict=True)
        ]
    return matrix(list(merged.values()))
