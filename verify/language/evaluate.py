"""The one evaluator. It computes in whatever kind of number it is given."""

import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from flint import fmpq

from verify.arithmetic import INF, Interval, Number
from verify.deadline import checkpoint
from verify.errors import Undecidable, Undefined
from verify.language.syntax import MECHANISM, ROWS, STAGE, Node
from verify.language.vocabulary import FUNCTIONS, OPERATIONS, OPERATORS, QUANTITIES
from verify.lazy import late
from verify.model.instance import Instance, stages_of

COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}
_OPERATIONS = {**OPERATORS, **FUNCTIONS, **OPERATIONS}
_NOTHING = Instance()
_VECTORS = tuple, list
_from_factors = late("verify.language.products", "from_factors")
_screened = late("verify.language.between_rows", "screened")


class Scope:
    """Values for names, and objects for quantities.

    `values` is keyed by canonical text, so it can also give a value to a whole subformula such as
    "TV(P, Q)". `lift` turns the formula's constants into the arithmetic in use, `float` for one.
    """

    def __init__(
        self,
        values: Mapping[str, Number],
        instance: Instance = _NOTHING,
        lift: Callable[[fmpq], Number] | None = None,
    ) -> None:
        self.values, self.instance, self.lift = values, instance, lift
        self._known = dict(values)

    def __call__(self, node: Node) -> Number:
        """The value of an expression. Raises Undefined where it has none."""
        value = self._known.get(node.text)
        if value is None:
            if node.op == "number" and not self.lift:
                return node.value
            checkpoint()
            try:
                value = self._known[node.text] = self._compute(node)
            except (ZeroDivisionError, OverflowError) as error:
                raise Undefined(f"{node.text} has no value") from error
        return value

    def _compute(self, node: Node) -> Any:
        op = node.op
        if op in ("number", "inf"):
            constant = INF if op == "inf" else node.value
            return self.lift(constant) if self.lift else constant
        if op in _OPERATIONS:
            return _OPERATIONS[op](*map(self, node.args))
        if op == "list":
            is_plain = node.is_data and node.kind != MECHANISM and not self.lift
            return tuple([x.value for x in node.args] if is_plain else map(self, node.args))
        if op == "name":
            raise LookupError(f"{node.text} has no value")
        if op == "object":
            instance = self.instance
            return instance[node.text] if node.kind == MECHANISM else instance.masses(node.text)
        is_combined = "product(" in node.text or "joint(" in node.text
        if is_combined and (value := _from_factors(node, self)) is not None:
            return value
        is_many = op == "between_rows" and not self.lift and len(self.array(node.args[1])) > 6
        if is_many and (value := _screened(*node.args, self)) is not None:
            return value
        quantity = QUANTITIES[op]
        return quantity.define(*map(self.argument, quantity.kinds, node.args))

    def array(self, node: Node) -> Any:
        """The masses of a distribution, or the rows of a mechanism."""
        return self(node)

    def argument(self, kind: str, node: Node) -> Any:
        """An argument of a quantity, in the form that its kind asks for."""
        if kind == "function":
            return lambda x: Scope({**self.values, "x": x}, lift=self.lift)(node)
        if kind == "of two rows":
            return lambda *rows: Scope({**self.values, **_named(rows)}, lift=self.lift)(node)
        if kind == "of a stage":
            return lambda stage: Scope({**self.values, STAGE.text: stage}, lift=self.lift)(node)
        if kind == "letters" and node.op == "object":
            return self.instance[node.text]
        if kind.startswith("counted"):
            counts = self.instance.counts if node.op == "object" else None
            return self.array(node), counts or (1,) * len(self.array(node))
        if kind == "stages":
            return stages_of(self.array(node))
        return self(node)

    def truth(self, relation: Node) -> Any:
        """Whether a relation holds. Raises Undefined or Undecidable rather than guess."""
        return _compare(relation.op, *map(self, relation.args))

    def satisfies(self, relation: Node) -> bool:
        """Whether a relation is defined and true. Raises Undecidable rather than guess."""
        try:
            self.require_defined(relation.args)
            return bool(self.truth(relation))
        except Undefined:
            return False

    def require_defined(self, formulas: Iterable[Node]) -> None:
        """An enclosure speaks only for the values that exist, so it cannot show that one does."""
        for formula in formulas:
            if isinstance(value := self(formula), Interval) and value.partial:
                raise Undecidable(f"whether {formula.text} is defined")


def _named(rows: Iterable[Any]) -> dict[str, Any]:
    return {name.text: row for name, row in zip(ROWS, rows, strict=True)}


def _compare(op: str, left: Any, right: Any) -> Any:
    if isinstance(left, _VECTORS):
        pairs = zip(left, right, strict=False)
        return len(left) == len(right) and all(_compare(op, x, y) for x, y in pairs)
    return COMPARISONS[op](left, right)


def constant(node: Node) -> Number:
    """The exact value of a formula with no names in it."""
    return Scope({})(node)
