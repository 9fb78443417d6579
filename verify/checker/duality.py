"""Weak duality: any multipliers of the right sign bound a program."""

from verify.arithmetic import INF, Number, is_infinite, maximum, total
from verify.errors import Rejected
from verify.reductions.program import Multipliers, Program


def dual_bound(program: Program, multipliers: Multipliers) -> Number:
    """An upper bound on the optimum.

    Where the constraints hold, objective <= objective - sum of multiplier * excess. The right
    side is linear, so it is largest with each variable at 0 or at its ceiling. A program with
    too many variables to list prices them itself.
    """
    if program.price and not program.constraints:
        return program.price(multipliers)
    free_sign = {name: equality for name, _, equality in program.constraints}
    for name, weight in multipliers.items():
        if name not in free_sign:
            raise Rejected(f"the program has no constraint named '{name[:80]}'")
        if not (free_sign[name] or weight >= 0):
            raise Rejected(f"the multiplier of '{name}' is negative")
    if program.price:
        return program.price(multipliers)
    lagrangian = program.lagrangian(multipliers)
    gains = [lagrangian.constant]
    for variable, slope in lagrangian.coefficients.items():
        ceiling = program.ceilings[variable]
        if not is_infinite(ceiling):
            gains.append(maximum(slope, 0) * ceiling)
        elif slope > 0:
            return INF
    return total(gains)
