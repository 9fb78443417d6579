"""Solve one basis of a rational program exactly, and test whether it is optimal."""

from collections.abc import Collection, Sequence
from operator import ge

from flint import fmpq, fmpq_mat

from verify.reductions.program import Basis, Linear, Program, Solution
from verify.solvers.simplex import coefficients_of


def optimal_at(program: Program, basis: Basis) -> Solution | None:
    """None unless the vertex and its multipliers are both feasible.

    Raises ZeroDivisionError for a singular basis.
    """
    inactive, size = {c.name: c for c in program.constraints}, len(basis.free)
    if len(basis.active) != size:
        return None
    active = [inactive.pop(name) for name in basis.active]
    forms, objective = [c.excess for c in active], program.objective
    square = _matrix(forms, basis.free)
    primal = square.solve(fmpq_mat(size, 1, [-form.constant for form in forms])).entries()
    values = dict(zip(basis.free, primal, strict=True))
    excesses = ((c.equality, c.excess.at(values)) for c in inactive.values())
    if any(x < 0 for x in primal) or any(x != 0 if equal else x > 0 for equal, x in excesses):
        return None
    dual = square.transpose().solve(_matrix([objective], basis.free).transpose())
    weighted = [(c, y) for c, y in zip(active, dual.entries(), strict=True) if y]
    if any(y < 0 and not c.equality for c, y in weighted):
        return None
    others = [variable for variable in program.ceilings if variable not in values]
    costs = (dual.transpose() * _matrix(forms, others)).entries()
    if not all(map(ge, costs, coefficients_of(objective, others))):
        return None
    return Solution(fmpq(objective.at(values)), values, {c.name: y for c, y in weighted}, basis)


def _matrix(forms: Sequence[Linear], variables: Collection[str]) -> fmpq_mat:
    entries = [entry for form in forms for entry in coefficients_of(form, variables)]
    return fmpq_mat(len(forms), len(variables), entries)
