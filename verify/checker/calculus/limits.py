"""The finite limit of a normal form, as one variable tends to an end of its range.

The variable is written in terms of T, which tends to infinity. The *scales* are T, log T, and
exponentials of unbounded products of scales. Each exp and log is rewritten exactly, by Taylor's
theorem: as scales times a polynomial in something that tends to 0, whose last coefficient is an
unknown that stays bounded. That leaves a quotient of polynomials in the scales. Their monomials are
compared by their logarithms, and the limit is read from the largest ones. Whatever is free of T is
a constant, and is shown to be defined for all values of the other variables.
"""

from math import factorial

from flint import fmpq, fmpq_mpoly

from verify.arithmetic.notation import FIELD_OPERATIONS
from verify.checker.calculus.domain import Domain
from verify.checker.calculus.normal_form import NormalForm, Unsettled, computed
from verify.checker.calculus.ring import ONE, Element, collected, generators_in
from verify.checker.symbolic.generators import constant
from verify.errors import Undecidable
from verify.language.syntax import Node, apply, name

MAX_ORDER = 6
LARGE = name("#T")  # no formula of the language has such a name
_MAX_UNBOUNDED_TERMS = 8


class TooFewTerms(Undecidable):
    """The limit depends on a remainder."""


def limit(domain: Domain, formula: Node, order: int) -> Node:
    """The limit as LARGE tends to infinity, from expansions with `order` exact terms."""

    def job(form: NormalForm) -> Node:
        expansion = _Expansion(form, domain, order)
        return form.formula(expansion.limit(expansion.of(formula)))

    return domain.simplify(computed(job))


class _Expansion:
    def __init__(self, form: NormalForm, domain: Domain, order: int) -> None:
        self.form, self.domain, self.order = form, domain, order
        self.large = form.variable(LARGE)
        self.logarithm = form.log_of_factor(self.large)
        self._remainders: set[int] = set()
        self._known: dict[Node, Element] = {LARGE: self.large}

    def of(self, node: Node) -> Element:
        if node not in self._known:
            self._known[node] = self.form.reduced(self._expand(node))
        return self._known[node]

    def _expand(self, node: Node) -> Element:
        if LARGE.text not in node.names:
            return self.form.of(self.domain.simplify(node))
        first = self.of(node.args[0])
        if node.op in FIELD_OPERATIONS:
            return FIELD_OPERATIONS[node.op](first, self.of(node.args[1]))
        if node.op == "^":
            return self.form.whole_power(first, int(node.args[1].value))
        return -first if node.op == "neg" else {"exp": self._exp, "log": self._log}[node.op](first)

    def _exp(self, x: Element) -> Element:
        scale = ONE
        for _ in range(_MAX_UNBOUNDED_TERMS):
            if self._vanishes(x):
                return scale * self._series(x, [fmpq(1, factorial(k)) for k in range(self.order)])
            c, monomial = self._leading(x)
            is_constant = self._growth(monomial) == 0
            scale *= self._applied("exp", c) if is_constant else self.form.exp(c * monomial)
            x = self.form.reduced(x - c * monomial)
        raise Undecidable("an exponent that has too many unbounded terms")

    def _log(self, x: Element) -> Element:
        c, monomial = self._leading(x)
        logarithm, logs = self._logarithm(monomial)
        if logs:
            raise Undecidable("a limit with the logarithm of a logarithm")
        coefficients = [fmpq((-1) ** (k + 1), k) if k else fmpq(0) for k in range(self.order)]
        return (
            self._applied("log", c) + logarithm + self._series(x / c / monomial - 1, coefficients)
        )

    def _applied(self, op: str, c: Element) -> Element:
        return self.of(apply(op, self.form.formula(c)))

    def _series(self, small: Element, coefficients: list[fmpq]) -> Element:
        result = self.form.variable(name(f"#R{len(self._remainders)}"))
        self._remainders |= generators_in(result)
        for coefficient in reversed(coefficients):
            result = self.form.reduced(result * small + coefficient)
        return result

    def limit(self, x: Element) -> Element:
        if self._vanishes(x):
            return constant(0)
        c, lower = self._dominant(x.denominator)
        lasting = [(d, m) for d, m in self._by_scale(x.numerator) if self._growth(m / lower) >= 0]
        if len(lasting) != 1 or self._growth(lasting[0][1] / lower) != 0:
            raise Undecidable("a limit that is not shown to be finite")
        return self._exact(lasting[0][0]) / c

    def _vanishes(self, x: Element) -> bool:
        lower = self._dominant(x.denominator)[1]
        return all(self._growth(m / lower) < 0 for _, m in self._by_scale(x.numerator))

    def _leading(self, x: Element) -> tuple[Element, Element]:
        """A nonzero constant c and a monomial m for which x/(c m) tends to 1."""
        (c, upper), (d, lower) = self._dominant(x.numerator), self._dominant(x.denominator)
        return c / d, upper / lower

    def _dominant(self, polynomial: fmpq_mpoly) -> tuple[Element, Element]:
        if polynomial.is_zero():
            raise Undecidable("a limit with the logarithm of 0")
        best, *others = self._by_scale(polynomial)
        for other in others:
            best = other if self._growth(other[1] / best[1]) > 0 else best
        self._sign(best[0])
        return best

    def _growth(self, monomial: Element) -> int:
        """1 if it tends to infinity, -1 if it tends to 0, and 0 if it is 1."""
        logarithm, logs = self._logarithm(monomial)
        if not logarithm.is_zero():  # an unbounded monomial is at least log T, far above log log T
            c, largest = self._leading(logarithm)
            if self._growth(largest) > 0:
                return self._sign(c)
        elif logs or (monomial - 1).is_zero():
            return (logs > 0) - (logs < 0)
        raise Undecidable("a limit with two scales that cannot be compared")

    def _logarithm(self, monomial: Element) -> tuple[Element, int]:
        """x and n for which the monomial is exp(x) (log T)^n."""
        upper, lower = monomial.numerator.degrees(), monomial.denominator.degrees()
        logarithm, logs = constant(0), 0
        for i in generators_in(monomial):
            formula, argument, _ = self.form.generators[i]
            count = int(upper[i] - lower[i])
            if formula.op == "log":
                logs = count
            else:
                logarithm += count * (argument if formula.op == "exp" else self.logarithm)
        return self.form.reduced(logarithm), logs

    def _by_scale(self, polynomial: fmpq_mpoly) -> list[tuple[Element, Element]]:
        """Each monomial in the scales, after its coefficient."""
        generators = enumerate(self.form.generators)
        scales = {i for i, generator in generators if LARGE.text in generator.formula.names}
        return collected(polynomial, scales)

    def _exact(self, c: Element) -> Element:
        if generators_in(c) & self._remainders:
            raise TooFewTerms("a limit needs more terms of its expansions")
        return c

    def _sign(self, c: Element) -> int:
        formula = self.domain.simplify(self.form.formula(self._exact(c)))
        for sign, op in ((1, ">"), (-1, "<")):
            if self.domain.implies(formula, op):
                return sign
        raise Unsettled(formula)
