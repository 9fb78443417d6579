"""Intervals that hold each parameter and each quantity, read off the hypotheses in microseconds."""

from collections.abc import Iterable
from contextlib import suppress

from verify.arithmetic import INF, Interval, maximum, minimum
from verify.errors import Undecidable, Undefined
from verify.language.evaluate import Scope
from verify.language.syntax import Node, in_order
from verify.language.vocabulary import QUANTITIES, natural_range, quantities

_ROUNDS = 2


class Ranges:
    def __init__(self, hypotheses: Iterable[Node]) -> None:
        self._known: dict[str, Interval] = {}
        pairs = [pair for hypothesis in hypotheses for pair in in_order(hypothesis)]
        for smaller, larger in pairs * _ROUNDS:
            if _is_atom(smaller):
                self._narrow(smaller, Interval(-INF, self.of(larger).high))
            if _is_atom(larger):
                self._narrow(larger, Interval(self.of(smaller).low, INF))

    def of(self, formula: Node) -> Interval:
        """Encloses the formula wherever it has a value and the hypotheses hold."""
        if formula.op == "number":
            return Interval.of(formula.value)
        with suppress(Undecidable, Undefined):
            atoms = {name: self._known.get(name, Interval(-INF, INF)) for name in formula.names}
            for q in quantities(formula):
                atoms[q.text] = self._known.get(q.text) or Interval(*natural_range(q))
            return Interval.of(Scope(atoms)(formula))
        return Interval(-INF, INF)

    def show(self, relation: Node) -> bool:
        """Whether the relation certainly holds."""
        with suppress(Undecidable):
            sides = [(self.of(x).high, self.of(y).low) for x, y in in_order(relation)]
            is_strict = relation.op in ("<", ">")
            return bool(sides) and all(x < y if is_strict else x <= y for x, y in sides)
        return False

    def _narrow(self, atom: Node, limit: Interval) -> None:
        old = self.of(atom)
        self._known[atom.text] = Interval(
            maximum(old.low, limit.low), minimum(old.high, limit.high)
        )


def _is_atom(node: Node) -> bool:
    return node.op == "name" or node.op in QUANTITIES
