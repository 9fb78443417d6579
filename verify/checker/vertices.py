"""One basis of a program whose entries are symbols: its optimum, and where it is optimal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from verify.arithmetic.rational_function import RationalFunction
from verify.checker.symbolic.field import Field, constant
from verify.checker.symbolic.logic import Logic, all_of, negation
from verify.hints import elimination
from verify.reductions.program import Basis, Program

_ZERO = constant(0)


@dataclass(frozen=True)
class Vertex:
    basis: Basis
    optimum: RationalFunction
    values: Mapping[str, RationalFunction]
    multipliers: Mapping[str, RationalFunction]
    nonnegative: Sequence[RationalFunction]  # what must be at least 0 for it to be optimal
    region: Logic  # that, and that everything is defined
    program: Program


def vertex(program: Program, basis: Basis, field: Field) -> Vertex | None:
    """None if the basis does not fit the program.

    In the region the multipliers have the right signs and leave no variable a positive slope, so
    weak duality bounds the program by `optimum`, and the feasible point `values` attains it. All
    of this is tested on the results, so nothing rests on how they were solved for.
    """
    constraints = {c.name: c for c in program.constraints}
    fits = set(basis.active) <= constraints.keys() and set(basis.free) <= program.ceilings.keys()
    if not fits or len(basis.active) != len(basis.free):
        return None
    forms = [constraints[name].excess for name in basis.active]
    matrix = [[form.coefficients.get(v, _ZERO) for v in basis.free] for form in forms]
    primal = elimination.solve(matrix, [-form.constant for form in forms])
    gains: list[Any] = [program.objective.coefficients.get(v, _ZERO) for v in basis.free]
    dual = elimination.solve([list(column) for column in zip(*matrix, strict=True)], gains)
    if primal is None or dual is None:
        return None
    values = dict(zip(basis.free, primal, strict=True))
    multipliers = dict(zip(basis.active, dual, strict=True))
    lagrangian: Any = program.lagrangian(multipliers)  # over rational functions
    slacks = {name: -c.excess.at(values) for name, c in constraints.items()}
    nonnegative = [*values.values(), *slacks.values()]
    nonnegative += [-slacks[name] for name, c in constraints.items() if c.equality]
    nonnegative += [y for name, y in multipliers.items() if not constraints[name].equality]
    nonnegative += [-slope for slope in lagrangian.coefficients.values()]
    conditions = [field.is_defined(x) for x in (*primal, *dual)]
    conditions += [field.plain_sign(x, strict=False) for x in nonnegative]
    conditions += [negation(field.nonzero(lagrangian.constant - program.objective.at(values)))]
    region = all_of(conditions)
    return Vertex(basis, lagrangian.constant, values, multipliers, nonnegative, region, program)
