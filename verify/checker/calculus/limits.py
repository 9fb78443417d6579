"""The finite limit of a normal form, as one variable tends to an end of its range.

The variable is written in terms of T, which tends to infinity. Each function is rewritten exactly,
by Taylor's theorem: as scales times a polynomial in something that tends to 0, whose last
coefficient is a bounded remainder. That leaves a quotient of polynomials in the scales, and the
limit is read from their largest monomials. Whatever is free of T is a constant, and is shown to be
defined for all values of the other variables.
"""

from collections.abc import Sequence
from math import factorial, prod

from flint import fmpq

from verify.arithmetic.notation import FIELD_OPERATIONS
from verify.checker.calculus.domain import Domain
from verify.checker.calculus.elements import ONE, Element, whole_power
from verify.checker.calculus.normal_form import NormalForm, computed
from verify.checker.calculus.scales import LARGE, Scales
from verify.checker.symbolic.generators import constant
from verify.errors import Undecidable
from verify.language.syntax import Node, apply

MAX_ORDER = 6
_MAX_UNBOUNDED_TERMS = 8


def limit(domain: Domain, formula: Node, order: int) -> Node:
    """The limit as LARGE tends to infinity, from expansions with `order` exact terms."""

    def job(form: NormalForm) -> Node:
        expansion = _Expansion(form, domain, order)
        return form.formula(expansion.scales.limit(expansion.of(formula)))

    return domain.simplify(computed(job))


class _Expansion:
    def __init__(self, form: NormalForm, domain: Domain, order: int) -> None:
        self.form, self.domain, self.orders = form, domain, range(order)
        self.scales = Scales(form, domain)
        self._known: dict[Node, Element] = {LARGE: self.scales.large}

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
            return whole_power(first, int(node.args[1].value))
        functions = {"exp": self._exp, "log": self._log, "Phi": self._normal_cdf}
        return -first if node.op == "neg" else functions[node.op](first)

    def _exp(self, x: Element) -> Element:
        scale = ONE
        for _ in range(_MAX_UNBOUNDED_TERMS):
            if self.scales.vanishes(x):
                return scale * self._series(x, [fmpq(1, factorial(k)) for k in self.orders])
            c, monomial = self.scales.leading(x)
            is_constant = self.scales.growth(monomial) == 0
            scale *= self._applied("exp", c) if is_constant else self.form.exp(c * monomial)
            x = self.form.reduced(x - c * monomial)
        raise Undecidable("an exponent that has too many unbounded terms")

    def _log(self, x: Element) -> Element:
        c, monomial = self.scales.leading(x)
        logarithm, logs = self.scales.logarithm(monomial)
        if logs:
            raise Undecidable("a limit with the logarithm of a logarithm")
        coefficients = [fmpq((-1) ** (k + 1), k) if k else fmpq(0) for k in self.orders]
        rest = self._series(x / c / monomial - 1, coefficients)
        return self._applied("log", c) + logarithm + rest

    def _normal_cdf(self, x: Element) -> Element:
        """Far out, the tail is the density times 1/x - 1/x^3 + 3/x^5 - ..., by parts."""
        if self.scales.vanishes(x):
            return self._normal_cdf_near(constant(0), x)
        c, monomial = self.scales.leading(x)
        if self.scales.growth(monomial) == 0:
            return self._normal_cdf_near(c, x - c)
        density = self.form.peak() * self._exp(self.form.reduced(-x * x / 2))
        coefficients = [fmpq((-1) ** k * prod(range(1, 2 * k, 2))) for k in self.orders]
        return int(self.scales.sign(c) > 0) - density / x * self._series(x**-2, coefficients)

    def _normal_cdf_near(self, c: Element, small: Element) -> Element:
        """The derivatives of the density follow Hermite's recurrence."""
        derivatives = [self._applied("Phi", c), self._applied("phi", c)]
        for k in self.orders:
            derivatives.append(-c * derivatives[-1] - k * derivatives[-2])
        return self._series(small, [derivatives[k] / factorial(k) for k in self.orders])

    def _applied(self, op: str, c: Element) -> Element:
        return self.of(apply(op, self.form.formula(c)))

    def _series(self, small: Element, coefficients: Sequence[fmpq | Element]) -> Element:
        result = self.scales.remainder()
        for coefficient in reversed(coefficients):
            result = self.form.reduced(result * small + coefficient)
        return result
