"""Guess the curves on which a formula vanishes, where an inequality is tight."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import combinations

from flint import fmpq

from verify.checker.calculus.domain import Domain
from verify.errors import Undecidable
from verify.language.building import minus
from verify.language.syntax import ONE, ZERO, Node, name, number
from verify.solvers.calculus.ranges import defined_roots
from verify.solvers.calculus.samples import samples
from verify.solvers.calculus.shapes import factors, functions

_SIMPLE = (ZERO, ONE, number(fmpq(1, 2)), number(-1))


@lru_cache(maxsize=2048)
def contacts(domain: Domain, formula: Node) -> list[Node]:
    """Formulas that are 0 somewhere in the domain, and where they are this one seems to be too."""
    points, found = samples(domain), []
    for x in map(name, formula.names):
        for place in dict.fromkeys(_special_places(domain, formula, x)):
            with suppress(Undecidable):
                there = formula.substitute({x.text: place})
                if points.is_defined(there) and not points.signs(there):
                    offset = factors(domain.simplify(minus(x, place)))
                    found += [f for f, count in offset if count > 0 and x.text in f.names]
    return [f for f in dict.fromkeys(found) if 0 in domain.signs(f)]


def _special_places(domain: Domain, formula: Node, x: Node) -> Iterator[Node]:
    """Simple values, the ends of the range, and where two functions, or one and 1, agree."""
    yield from _SIMPLE
    yield from (name(y) for y in formula.names if y != x.text)
    found = functions(formula)
    levels = [condition.formula for condition in domain.conditions if condition.op != ">"]
    levels += [minus(f.args[0], ONE) if f.op == "log" else f.args[0] for f in found]
    levels += [minus(f.args[0], g.args[0]) for f, g in combinations(found, 2) if f.op == g.op]
    for level in (level for level in levels if x.text in level.names):
        yield from defined_roots(domain, level, x.text)
