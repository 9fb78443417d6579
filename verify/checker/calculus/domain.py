"""The points at which some hypotheses hold, and the signs that formulas have there."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from contextvars import ContextVar
from functools import lru_cache

from verify.checker.calculus.algebra import AlgebraicGoal, follows
from verify.checker.calculus.formulas import ANY_SIGN, SIGNS, SignCondition
from verify.checker.calculus.normal_form import Unsettled
from verify.checker.calculus.plain_signs import PlainSigns
from verify.checker.calculus.remembering import normal_form
from verify.errors import Undecidable
from verify.language.building import negative
from verify.language.syntax import ZERO, Node

_MAX_HYPOTHESES = 64
_PRODUCTS = ("*", "/", "^", "neg")
# A solver's hook. It can only keep a question from z3, so it cannot make anything seem shown.
SEEMS_FALSE: ContextVar[Callable[["Domain", SignCondition], bool]] = ContextVar(
    "seems_false", default=lambda domain, condition: False
)


class Domain:
    """A hypothesis is used once the others show that it has a normal form. Ignoring one is safe."""

    def __init__(self, hypotheses: tuple[Node, ...], integers: frozenset[str]) -> None:
        self.hypotheses, self.integers = hypotheses, integers
        self.conditions: list[SignCondition] = []
        self.obstacles: list[Node] = []  # the signs for want of which a hypothesis is ignored
        self._plain = PlainSigns()
        self._failed: set[AlgebraicGoal] = set()
        self._simplified: dict[Node, Node] = {}
        self._is_read = False
        waiting = sorted(hypotheses, key=lambda relation: relation.size)
        while len(left := [h for h in waiting if not self._read(h)]) < len(waiting):
            waiting, self.obstacles = left, []
        self._is_read = True

    def _read(self, relation: Node) -> bool:
        formula, op = SignCondition.of(relation)
        try:
            formula = self.simplify(formula)
        except Undecidable as error:
            self.obstacles += [error.formula] if isinstance(error, Unsettled) else []
            return False
        if not self.plainly(formula, op):
            self.conditions = [c for c in self.conditions if c != (formula, ">=")]
            self.conditions.append(SignCondition(formula, op))
            self._plain.learn(formula, SIGNS[op])
            self._failed.clear()
        return True

    @property
    def names(self) -> frozenset[str]:
        return frozenset(name for relation in self.hypotheses for name in relation.names)

    def where(self, *relations: Node) -> "Domain":
        return domain_of([*self.hypotheses, *relations], self.integers)

    def simplify(self, formula: Node) -> Node:
        """The normal form. Raises Undecidable unless the formula is defined throughout."""
        if formula not in self._simplified:
            self._simplified[formula] = normal_form(self, formula)
        return self._simplified[formula]

    def derivative(self, formula: Node, variable: str) -> Node:
        """That of the formula's normal form, which is analytic near each point of the domain."""
        return normal_form(self, formula, variable)

    def plainly(self, formula: Node, op: str) -> bool:
        """Whether a normal form is known, without z3, to stand in this relation to 0."""
        return self._plain.of(formula) <= SIGNS[op]

    def implies(self, formula: Node, op: str, tangents: bool = False) -> bool:
        """Whether a normal form is shown to stand in this relation to 0."""
        if (possible := self._plain.of(formula)) <= SIGNS[op]:
            return True
        if not possible & SIGNS[op]:  # it could hold only for want of any point
            return False
        goal = AlgebraicGoal(
            SignCondition(negative(formula) if "<" in op else formula, op.replace("<", ">")),
            tangents,
        )
        if (is_shown := self._follows(goal)) and not tangents:  # a step names its means
            self._plain.learn(formula, SIGNS[op])
        return is_shown

    def _follows(self, goal: AlgebraicGoal) -> bool:
        if goal in self._failed or (self._is_read and SEEMS_FALSE.get()(self, goal.condition)):
            return False
        if not (is_shown := follows(goal, self.conditions, self.integers)):
            self._failed.add(goal)
        return is_shown

    def shows(self, relation: Node, tangents: bool = False) -> bool:
        """Whether algebra shows that a relation is defined and true throughout."""
        formula, op = SignCondition.of(relation)
        with suppress(Undecidable):
            if self.implies(formula := self.simplify(formula), op, tangents):
                return True
            for factor in _factors(formula) if formula.op in _PRODUCTS else ():
                self.signs(factor)
            if self.plainly(formula, op):
                return True
        return self.is_empty(tangents)

    def is_empty(self, tangents: bool = False) -> bool:
        return self._follows(AlgebraicGoal(SignCondition(ZERO, ">"), tangents))

    def signs(self, formula: Node) -> frozenset[int]:
        """Those that a normal form may have."""
        possible = ANY_SIGN
        for op in (">", "<", ">=", "<="):
            if not possible <= SIGNS[op] and possible & SIGNS[op] and self.implies(formula, op):
                possible &= SIGNS[op]
        return possible


def _factors(formula: Node) -> list[Node]:
    is_product = formula.op in _PRODUCTS
    return [factor for arg in formula.args for factor in _factors(arg)] if is_product else [formula]


def domain_of(hypotheses: Iterable[Node], integers: Iterable[str]) -> Domain:
    if len(distinct := tuple(dict.fromkeys(hypotheses))) > _MAX_HYPOTHESES:
        raise Undecidable(f"more than {_MAX_HYPOTHESES} hypotheses")
    return _remembered(distinct, frozenset(integers))


_remembered = lru_cache(maxsize=4096)(Domain)
forget_domains = _remembered.cache_clear
