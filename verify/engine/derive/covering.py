"""The worst case on every cell of the parameters, and one formula that equals it on all of them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

from verify.arithmetic import INF, Number, exp, is_infinite, maximum, minimum
from verify.arithmetic.rational_function import RationalFunction
from verify.checker.regions import Bases, Region
from verify.checker.symbolic.cases import Branch, value_at
from verify.checker.symbolic.logic import TRUE, Logic, all_of, any_of, negation
from verify.checker.symbolic.smt import Model
from verify.checker.symbolic.term import Term, as_logic
from verify.engine.derive.extremal import extremals
from verify.engine.derive.lattice import MAX_PIECES, Lattice, fit
from verify.engine.derive.piece import Piece, ProposedFormula, example
from verify.engine.provers import find_basis
from verify.errors import Undecidable
from verify.language.syntax import Node, apply
from verify.reductions.question import Question
from verify.results.algebra import Writer, is_logarithm, length, logarithm
from verify.results.cells import Cell, grouped, survey
from verify.results.conditions import Clause, Describer

_MOST_SAMPLES = 200
_JOINS = {"max": maximum, "min": minimum}
_NO_LATTICE = (
    "No max or min of the pieces equals them all, so the formula is above some of them. The "
    "certificate covers the formula alone: to certify a piece, add its conditions as hypotheses."
)


def worst_value(region: Region) -> Number:
    """The objective with each target at its bound, as one rational function or infinity."""
    question, branch = region.question, region.branch
    with branch.reading_the_statement():
        scope = question.statement.scope({**region.scope.values, **region.bounds})
        value = scope(question.smaller)
    value = exp(value) if is_logarithm(question.smaller) else value
    if isinstance(value, Term) and value.kind == "max" and value.leaves == len(value.parts):
        return _largest(branch, [part.content for part in value.parts])
    return value if is_infinite(value) else branch.element(value)


def _largest(branch: Branch, candidates: list[RationalFunction]) -> RationalFunction:
    """Follow one of the candidates that is the largest somewhere. Most never are."""

    def beats(x: RationalFunction, others: list[RationalFunction], strict: bool) -> Logic:
        return all_of(branch.field.sign(x - other, strict) for other in others)

    def options() -> list[tuple[RationalFunction, Logic]]:
        winners = candidates[:1]
        for candidate in candidates:
            while (point := branch.find(beats(candidate, winners, strict=True))) is not None:
                best = max(candidates, key=lambda x: value_at(x, point))
                winners.append(candidate if best in winners else best)
        return [(winner, beats(winner, winners, strict=False)) for winner in winners]

    chosen, condition = branch.choose(options)
    branch.assume(condition)
    return chosen


def by_covering(question: Question, seconds: float) -> ProposedFormula:
    """Raises Undecidable if z3 cannot show that the bases found cover the parameters."""
    space, cells = survey(question, Bases([], find_basis), seconds, worst_value)
    cells = [cell for cell in cells if not space.excludes(cell.condition)]
    groups = grouped(cells, lambda cell: repr(cell.value))
    if not 0 < len(groups) <= MAX_PIECES:
        raise Undecidable(f"it has {len(groups)} pieces, and the limit is {MAX_PIECES}")
    return _Covering(question, space, groups, seconds).proposal()


@dataclass(frozen=True)
class _Covering:
    question: Question
    space: Branch
    groups: Sequence[Sequence[Cell]]  # the cells on which each candidate is the worst case
    seconds: float

    @cached_property
    def describer(self) -> Describer:
        return Describer(self.space)

    @cached_property
    def values(self) -> list[Number]:
        found = (group[0].value for group in self.groups)
        return [value if is_infinite(value) else Term.of(self.space, value) for value in found]

    @cached_property
    def regions(self) -> list[Logic]:
        return [any_of(cell.condition for cell in group) for group in self.groups]

    @cached_property
    def points(self) -> list[Model]:
        return [self.describer.inner_point(group[0].condition) for group in self.groups]

    @cached_property
    def nodes(self) -> list[Node]:
        pairs = zip(self.points, self.values, strict=True)
        return [Writer(self.space.field, point)(value) for point, value in pairs]

    def proposal(self) -> ProposedFormula:
        order = sorted(range(len(self.groups)), key=lambda i: length(self.nodes[i]))
        if lattice := self._lattice(order):
            term = self._term(lattice)
            regions = {i: as_logic(term == self.values[i]) for i in lattice.used}
            return ProposedFormula(self._formula(lattice), partial(self._pieces, regions))
        infinite = [i for i in order if self.values[i] is INF]
        above_all = Lattice("max", [(i,) for i in infinite or order])
        pieces = partial(self._pieces, {i: self.regions[i] for i in order})
        return ProposedFormula(self._formula(above_all), pieces, [_NO_LATTICE])

    def _formula(self, lattice: Lattice) -> Node:
        return self._final(lattice.build(self.nodes.__getitem__, lambda op, x: apply(op, *x)))

    def _pieces(self, regions: dict[int, Logic]) -> list[Piece]:
        described = zip(regions, self.describer.partition(list(regions.values())), strict=True)
        return [self._piece(index, clauses) for index, clauses in described if clauses]

    def _final(self, formula: Node) -> Node:
        return logarithm(formula) if is_logarithm(self.question.smaller) else formula

    def _piece(self, index: int, clauses: Sequence[Clause]) -> Piece:
        region = [self.describer.relations(clause) for clause in clauses]
        inside = Describer(self.space, any_of(map(self.describer.logic, clauses)))
        attaining = extremals(inside, self.groups[index])
        formula = self._final(self.nodes[index])
        return Piece(
            formula, region, attaining, partial(example, self.question, region[0], self.seconds)
        )

    def _term(self, lattice: Lattice) -> Number:
        return lattice.build(self.values.__getitem__, lambda op, parts: _JOINS[op](*parts))

    def _lattice(self, order: Sequence[int]) -> Lattice | None:
        """Fit a formula to samples, ask z3 where it is wrong, and add that point to them."""
        allowed = [i for i in order if self.space.find(negation(self._defined(i))) is None]
        samples = [self._sample(index, point) for index, point in enumerate(self.points)]
        while len(samples) < _MOST_SAMPLES and (lattice := fit(samples, allowed)):
            term = self._term(lattice)
            errors = [
                self._sample(index, point)
                for index, (region, value) in enumerate(zip(self.regions, self.values, strict=True))
                if (point := self.space.find(region, as_logic(term != value))) is not None
            ]
            if not errors:
                return lattice
            samples += errors
        return None

    def _defined(self, index: int) -> Logic:
        value = self.groups[index][0].value
        return self.space.field.is_defined(value) if isinstance(value, RationalFunction) else TRUE

    def _sample(self, winner: int, point: Model) -> list[int]:
        values: list[Number] = [INF] * len(self.groups)
        for index, (cell, *_) in enumerate(self.groups):
            with suppress(ZeroDivisionError):
                values[index] = (
                    value_at(cell.value, point)
                    if isinstance(cell.value, RationalFunction)
                    else cell.value
                )
        return [int(value > values[winner]) - int(value < values[winner]) for value in values]
