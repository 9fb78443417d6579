"""Describe regions of the parameters by a few sign conditions. z3 checks every description."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

from flint import fmpq, fmpq_mpoly

from verify.checker.calculus.elements import whole
from verify.checker.symbolic.cases import Branch, value_at
from verify.checker.symbolic.logic import TRUE, Logic, all_of, any_of, negation
from verify.checker.symbolic.smt import Model
from verify.errors import Undecidable
from verify.language.syntax import ZERO, Node, apply
from verify.results.algebra import Writer, length, logarithm, splits

_MOST_CLAUSES = 60
_REVERSED = {">=": "<=", ">": "<", "==": "=="}


class Sign(NamedTuple):
    """polynomial `op` 0, where op is ">=", ">" or "=="."""

    polynomial: fmpq_mpoly
    op: str


Clause: TypeAlias = Sequence[Sign]  # all of them hold


class Describer:
    """Describes parts of `within`, a part of the domain that `space` assumes."""

    def __init__(self, space: Branch, within: Logic = TRUE) -> None:
        self.space, self.field, self.within = space, space.field, within
        self._varies: dict[Logic, bool] = {}

    def find(self, *conditions: Logic) -> Model | None:
        return self.space.find(self.within, *conditions)

    def logic(self, clause: Clause) -> Logic:
        return all_of(map(self._logic, clause))

    def _logic(self, sign: Sign) -> Logic:
        x = whole(sign.polynomial)
        if sign.op == "==":
            return negation(self.field.nonzero(x))
        return self.field.plain_sign(x, strict=sign.op == ">")

    def _polynomials(self, condition: Logic) -> list[fmpq_mpoly]:
        return [p for text, p in self.field.polynomials.items() if text in condition]

    def _nonzero(self, region: Logic) -> list[Logic]:
        tested = self._polynomials(" ".join([region, self.within, *self.space.assumptions]))
        return [self.field.nonzero(whole(polynomial)) for polynomial in tested]

    def interior(self, region: Logic) -> Logic:
        """That none of the polynomials in a region, or in the domain, is 0 without need."""
        nonzero = self._nonzero(region)
        new = [condition for condition in nonzero if condition not in self._varies]
        all_vary = not new or self.find(*new) is not None
        self._varies |= {x: all_vary or self.find(x) is not None for x in new}
        return all_of(condition for condition in nonzero if self._varies[condition])

    def inner_point(self, region: Logic = TRUE) -> Model:
        generic = self.find(region, all_of(self._nonzero(region)))
        return generic or self.find(region, self.interior(region)) or self.find(region) or {}

    def partition(self, regions: Sequence[Logic], edges: bool = True) -> list[list[Clause]]:
        """For each region, clauses that lie inside it. Together they cover all the regions.

        Interiors are covered first, so a region that only adds a boundary gets no clause.
        """
        found: list[list[Clause]] = [[] for _ in regions]
        covered: list[Logic] = []
        for inside in (True, False)[: 1 + edges]:
            for region, clauses in zip(regions, found, strict=True):
                part = all_of([region, self.interior(region) if inside else TRUE])
                while (point := self.find(part, negation(any_of(covered)))) is not None:
                    if len(covered) == _MOST_CLAUSES:
                        raise Undecidable("too many regions to describe")
                    clauses.append(self._around(point, region))
                    covered.append(self.logic(clauses[-1]))
        return found

    def _around(self, point: Model, region: Logic) -> Clause:
        """The signs at a point of a region, weakened and dropped while they stay inside it."""

        def fits(clause: Clause) -> bool:
            return self.find(self.logic(clause), negation(region)) is None

        polynomials = sorted(self._polynomials(region), key=lambda p: (-len(p), str(p)))
        clause = [_sign_at(point, polynomial) for polynomial in polynomials]
        if not fits(clause):
            raise Undecidable("a region with no rational point")
        for sign in list(clause):
            others = [other for other in clause if other is not sign]
            if fits(others):
                clause = others
            elif sign.op == ">" and fits(closed := [*others, sign._replace(op=">=")]):
                clause = closed
        for sign in clause[::-1][1:]:
            if fits(others := [other for other in clause if other is not sign]):
                clause = others
        return clause[::-1]

    @cached_property
    def _writer(self) -> Writer:
        """One for all regions, so that the two sides of a border are written alike."""
        return Writer(self.field, self.inner_point())

    def relations(self, clause: Clause) -> tuple[Node, ...]:
        return tuple(min(self._forms(sign, self._writer), key=_awkwardness) for sign in clause)

    def _forms(self, sign: Sign, write: Writer) -> Iterator[Node]:
        """A condition with terms on both sides, and solved for each name that allows it."""
        polynomial, op = sign
        yield apply(op, write(whole(polynomial)), ZERO)
        for part, rest in splits(polynomial):
            turn = -1 if write.is_negative(part) else 1
            relation = op if turn > 0 else _REVERSED[op]
            yield apply(relation, write(whole(part * turn)), write(whole(-rest * turn)))
        for index in (i for i, degree in enumerate(polynomial.degrees()) if degree == 1):
            slope = polynomial.derivative(index)
            turn = -1 if write.is_negative(slope) else 1
            if self.find(self._logic(Sign(-slope * turn, ">="))) is None:
                root = whole(-polynomial.subs({index: 0})) / whole(slope)
                sides = [write(self.field.generator(index)), write(root)]
                if sides[0].op == "exp" and sides[1].text == "1":
                    sides = list(map(logarithm, sides))
                yield apply(op if turn > 0 else _REVERSED[op], *sides)


def _sign_at(point: Model, polynomial: fmpq_mpoly) -> Sign:
    value: fmpq = value_at(whole(polynomial), point)
    return Sign(-polynomial if value < 0 else polynomial, ">" if value else "==")


def _awkwardness(relation: Node) -> float:
    """A condition reads best when it is solved for one name."""
    left = relation.args[0]
    return length(relation) + (0 if left.op == "name" else 0.5 if left.op == "exp" else 1.5)
