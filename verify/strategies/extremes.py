"""Extreme points of the private mechanisms, as lists of columns.

Both classes constrain columns one by one or through sums over them. So an extreme mechanism is a
vertex of the weights that make some of the class's rays sum to 1 in each row. Drawing the rays and
an objective, and solving exactly, can reach any vertex.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TypeAlias

from flint import fmpq
from hypothesis import strategies as st

from verify.arithmetic import rational
from verify.model import channels
from verify.model.divergences import Vector
from verify.privacy.cones.cone import PmlCone
from verify.privacy.cones.pairwise import PairwiseDp, Shape
from verify.privacy.cones.ray import Ray
from verify.reductions.rays import ray_program
from verify.results.numbers import to_python
from verify.solvers.simplex import simplex
from verify.strategies.vectors import split

Column: TypeAlias = Sequence[Fraction]
_MOST_GROUPS = 8  # of inputs with distinct rows, in a solved vertex
_ZERO, _ONE = fmpq(0), fmpq(1)


def ldp_extreme(draw: st.DrawFn, inputs: int, a: Fraction, delta: Fraction) -> list[Column]:
    """An extreme mechanism on groups of inputs. Repeating a row keeps LDP."""
    kind = draw(st.sampled_from([_two_sided, _two_sided, _response, _vertex]))
    if kind is _two_sided:
        side, groups = split(draw, inputs)[0], 2
        members = [int(x not in side) for x in range(inputs)]
    else:
        groups = draw(st.integers(2, inputs if kind is _response else min(inputs, _MOST_GROUPS)))
        others = [draw(st.integers(0, groups - 1)) for _ in range(inputs - groups)]
        members = draw(st.permutations([*range(groups), *others]))
    columns = _in_fractions(kind(draw, PairwiseDp(rational(a), rational(delta), groups)))
    return [[column[group] for group in members] for column in columns]


def _two_sided(draw: st.DrawFn, ldp: PairwiseDp) -> Sequence[Vector]:
    """The BSC, the quaternary mechanism or a Z-channel."""
    quaternary = list(channels.columns(channels.quaternary(ldp.a, ldp.delta)))
    lie = quaternary[2][0]
    z_channel: list[Vector] = [(ldp.delta, _ZERO), (1 - ldp.delta, _ONE)]
    leaking = [quaternary, z_channel] if ldp.delta else []
    return draw(st.sampled_from([[(1 - lie, lie), (lie, 1 - lie)], *leaking]))


def _response(draw: st.DrawFn, ldp: PairwiseDp) -> Sequence[Vector]:
    """Reveal the group with probability delta, and otherwise apply randomized response."""
    truth = (1 - ldp.delta) * ldp.a / (ldp.a + ldp.inputs - 1)
    weighted = ((truth if all(ray.entries) else ldp.delta, ray) for ray in _peaks(ldp))
    return [[weight * entry for entry in ray.entries] for weight, ray in weighted]


def _peaks(ldp: PairwiseDp) -> list[Ray]:
    """The rays that are highest on one group."""
    lows, groups = [1, None] if ldp.delta else [1], range(ldp.inputs)
    return [ldp.ray(tuple(low if x != y else 0 for x in groups)) for low in lows for y in groups]


def _vertex(draw: st.DrawFn, ldp: PairwiseDp) -> Sequence[Vector]:
    """The rays have entries among 0 and the powers of 1/a, and only 1 and 1/a when delta = 0."""
    powers = [0, 1] if not ldp.delta else [*range(ldp.inputs), None]
    few = st.sampled_from([*powers[:3], powers[-1]])
    shapes = st.tuples(*[st.sampled_from(powers) if draw(st.booleans()) else few] * ldp.inputs)
    drawn = [_from_the_top(draw(shapes)) for _ in range(draw(st.integers(1, 2 * ldp.inputs)))]
    return _weighted(draw, list(map(ldp.ray, drawn)), _peaks(ldp), ldp.delta)


def _from_the_top(powers: Shape) -> Shape:
    """The shape whose entries are in the same order, with no power left out."""
    ranks = {power: i for i, power in enumerate(sorted({p for p in powers if p is not None}))}
    return tuple(None if ranks and power is None else ranks.get(power or 0, 0) for power in powers)


def pml_extreme(draw: st.DrawFn, inputs: int, a: Fraction, c: Fraction) -> list[Column]:
    """A vertex on the rays over a few drawn sets of inputs and over their complements."""
    cone = PmlCone(1 / rational(a), (rational(c),) * inputs)
    splits = [split(draw, inputs) for _ in range(draw(st.integers(1, min(inputs, 5))))]
    sets = [side for sides in splits for side in sides]
    if inputs <= _MOST_GROUPS and draw(st.booleans()):
        sets += [[x] for x in range(inputs)]
    rays = [draw(st.sampled_from(list(cone.rays_over(side)))) for side in sets]
    return _in_fractions(_weighted(draw, rays, [Ray(inputs, _ONE)], _ZERO))


def _weighted(draw: st.DrawFn, drawn: list[Ray], spare: list[Ray], delta: fmpq) -> list[Vector]:
    """The columns of a vertex. The drawn rays gain, and the spare ones keep it feasible."""
    rays = {str(i): replace(ray, name=str(i)) for i, ray in enumerate(drawn + spare)}
    gains = [draw(st.integers(1, 9)) * (1 - min(ray.entries)) for ray in drawn]
    program = ray_program(list(rays.values()), gains + [_ZERO] * len(spare), delta)
    distinct = {(c.equality, *c.excess.coefficients.items()): c for c in program.constraints}
    weights = simplex(replace(program, constraints=list(distinct.values())), list(rays)).values
    return [[weights[i] * k for k in ray.entries] for i, ray in rays.items() if weights.get(i)]


def _in_fractions(columns: Sequence[Vector]) -> list[Column]:
    return [list(map(to_python, column)) for column in columns]
