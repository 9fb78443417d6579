"""What a path has learnt by comparing noise: constraints V_i - V_j > c on scaled variables.

They are the edges of a graph, whose longest paths are exactly the constraints that they imply.
So a comparison forks only if both answers have positive probability. Ties have none among
real numbers. Floats can tie, so where a function looks for a tie, one more path shows what it does.
"""

from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import starmap
from typing import Any, TypeAlias

from flint import fmpq

from verify.auditing.samplers.laws.integrals import NestedVariable
from verify.auditing.samplers.tracing.symbolic.noise import Noise, Variable, draws_of
from verify.auditing.samplers.tracing.symbolic.walk import PathEnd, Walk

Vertex: TypeAlias = Variable | None  # None is the constant 0
Level: TypeAlias = frozenset[tuple[Vertex, Vertex, str]]  # V_i - V_j = c, written both ways
TANGLED = "its comparisons tie the noise together in a way that is no tree of differences"
_HAIR = fmpq(1, 2**200)
_ERROR = 2.0**-46  # the chance that real draws and real sums answer one comparison otherwise


class Order:
    def __init__(self, walk: Walk) -> None:
        self._walk = walk
        self.scales: dict[Variable, fmpq] = {}  # V is the scale times the standard variable
        self._gaps: dict[Vertex, dict[Vertex, fmpq]] = defaultdict(dict)
        self._owners: dict[int, Variable] = {}
        self.error = 0.0
        self.tie: Level | None = None  # the one that this path supposes
        self._no_ties: set[Level] = set()

    def assume_positive(self, noise: Noise) -> None:
        high, low, gap = self._constraint(noise)
        if self._implies(low, high, -gap):
            self._walk.is_impossible = True
            raise PathEnd
        if not self._implies(high, low, gap):
            self._gaps[high][low] = gap

    def is_positive(self, noise: Noise, on_a_tie: bool | None = None) -> bool:
        """`on_a_tie` is the answer that the function's comparison gives for equal floats."""
        high, low, gap = self._constraint(noise)
        is_known = (answer := self._implies(high, low, gap)) or self._implies(low, high, -gap)
        if not is_known and (answer := not self._walk.fork(2, gap)):
            self._gaps[high][low] = gap
        elif not is_known:
            self._gaps[low][high] = -gap
        if on_a_tie in (None, answer):
            return answer
        return answer != self._is_tied(high, low, gap, is_known)

    def is_zero(self, noise: Noise) -> bool:
        return self._is_tied(*self._constraint(noise), True)

    def _is_tied(self, high: Vertex, low: Vertex, gap: fmpq, is_own_branch: bool) -> bool:
        """At a fork, a tie just goes with the other branch. A path supposes one tie at most."""
        level = frozenset([(high, low, str(gap)), (low, high, str(-gap))])
        if self.tie or self._walk.ideal or level in self._no_ties:
            return level == self.tie
        apart = ((high, low, gap + _HAIR), (low, high, _HAIR - gap))
        if is_own_branch and not any(starmap(self._implies, apart)) and self._walk.fork(2, "tie"):
            self.tie = level
        self._no_ties.add(level)
        return level == self.tie

    def _constraint(self, noise: Noise) -> tuple[Vertex, Vertex, fmpq]:
        if not noise.terms:
            self._walk.refuse("it compares two floats that differ only by a constant")
        self.error += _ERROR * (1 + noise.largest)
        terms = sorted(noise.terms.items(), key=lambda term: term[0] not in self.scales)
        if len(terms) > 2:
            self._walk.refuse(TANGLED)
        (first, coefficient), second = terms[0], None
        factor = coefficient / self.scale(first, abs(coefficient))
        for second, coefficient in terms[1:]:
            if self.scale(second, -coefficient / factor) != -coefficient / factor:
                self._walk.refuse(TANGLED)
        high, low = (first, second) if factor > 0 else (second, first)
        return high, low, -noise.offset / abs(factor)

    def scale(self, variable: Variable, proposed: fmpq) -> fmpq:
        if variable not in self.scales:
            for draw in draws_of(variable):
                if self._owners.setdefault(draw, variable) != variable:
                    self._walk.refuse(TANGLED)
            self.scales[variable] = proposed
            ends = (variable, None) if proposed > 0 else (None, variable)
            if variable.family in ("exponential", "uniform"):
                self._gaps[ends[0]][ends[1]] = fmpq(0)
            if variable.family == "uniform":
                self._gaps[ends[1]][ends[0]] = -abs(proposed)
        return self.scales[variable]

    def _implies(self, high: Vertex, low: Vertex, gap: fmpq) -> bool:
        longest, pending = {high: fmpq(0)}, deque([high])
        while pending:
            vertex = pending.popleft()
            for below, step in self._gaps[vertex].items():
                if below not in longest or longest[vertex] + step > longest[below]:
                    longest[below] = longest[vertex] + step
                    pending.append(below)
        return low in longest and bool(longest[low] >= gap)

    def is_alone(self, variable: Variable) -> bool:
        """Whether it has been compared with constants only, and is part of no other sum."""
        owners = {self._owners.get(draw, variable) for draw in draws_of(variable)}
        return owners == {variable} and all(variable not in edge[:2] for edge in self._edges())

    def bounds(self, variable: Variable) -> tuple[Any, Any]:
        """The constants that V was found to lie between, or None."""
        above = self._gaps[None].get(variable)
        return self._gaps[variable].get(None), None if above is None else -above

    def trees(self) -> dict[Variable, NestedVariable] | None:
        """The independent parts of the event, by their roots. None if one has a cycle."""
        if (found := self._forest()) is None:
            for high, low, gap in list(self._edges()):  # a sort asks more than it needs
                del self._gaps[high][low]
                if not self._implies(high, low, gap):
                    self._gaps[high][low] = gap
        return self._forest() if found is None else found

    def _edges(self) -> Iterator[tuple[Variable, Variable, fmpq]]:
        for high, gaps in self._gaps.items():
            yield from ((high, low, gap) for low, gap in gaps.items() if high and low)

    def _forest(self) -> dict[Variable, NestedVariable] | None:
        links: dict[Variable, list[tuple[Variable, bool, fmpq]]] = {v: [] for v in self.scales}
        for high, low, gap in self._edges():
            links[high].append((low, False, gap))
            links[low].append((high, True, -gap))
        seen: set[Variable] = set()

        def node(variable: Variable, shift: fmpq) -> NestedVariable:
            """The shifts make every constraint a plain order."""
            seen.add(variable)
            children = [
                (is_above, node(other, shift + gap))
                for other, is_above, gap in links[variable]
                if other not in seen
            ]
            low, high = (end if end is None else end + shift for end in self.bounds(variable))
            ordered = tuple(sorted(children, key=hash))
            return NestedVariable(variable.family, self.scales[variable], shift, low, high, ordered)

        roots = sorted(links, key=lambda variable: -len(links[variable]))
        trees = {root: node(root, fmpq(0)) for root in roots if root not in seen}
        return trees if sum(map(len, links.values())) == 2 * (len(links) - len(trees)) else None


def order_of(walk: Walk) -> Order:
    walk.order = walk.order or Order(walk)
    return walk.order
