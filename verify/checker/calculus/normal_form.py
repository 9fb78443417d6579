"""A formula as a rational function of variables, logarithms and exponentials.

The logarithm of a product is a sum, the exponential of a sum is a product, and b^x is
exp(x log b). So what is equal by these laws cancels. Every rewriting is an identity, and an
identity that is missed only loses a proof.

With a domain, each divisor is shown to be nonzero on it, each factor under a logarithm or a root to
keep one strict sign, and each maximum to be one of its arguments. So the formula is defined and
finite throughout the domain, and equals its normal form there, which is analytic near each point.
With no domain the formula must be a normal form already.
"""

from collections.abc import Callable
from math import prod
from typing import Protocol, TypeVar

from flint import fmpq, fmpz

from verify.arithmetic.notation import FIELD_OPERATIONS
from verify.checker.calculus.elements import MAX_DEGREE, ONE, Element, whole_power
from verify.checker.calculus.ring import FinerUnit, Ring
from verify.checker.symbolic.generators import as_rational, constant
from verify.deadline import checkpoint
from verify.errors import InputError, Undecidable
from verify.language.parser import parse_expression
from verify.language.syntax import Node

T = TypeVar("T")
_MAX_RESTARTS = 20
_DEFINITIONS = {
    "sqrt": "x^(1/2)",
    "abs": "max(x, -x)",
    "cosh": "(exp(x) + exp(-x))/2",
    "sinh": "(exp(x) - exp(-x))/2",
    "tanh": "1 - 2/(exp(2*x) + 1)",
}


class GeneratorSigns(Protocol):
    def implies(self, formula: Node, op: str) -> bool:
        """Whether a normal form is shown to stand in this relation to 0."""


class Unsettled(Undecidable):
    """A step needs the sign of this formula, which the hypotheses were not shown to fix."""

    def __init__(self, formula: Node) -> None:
        super().__init__(f"the sign of {formula.text[:80]} is not settled")
        self.formula = formula


class NormalForm(Ring):
    def __init__(self, units: dict[str, fmpq], domain: GeneratorSigns | None) -> None:
        super().__init__(units)
        self.domain = domain
        self._known: dict[str, Element] = {}

    def of(self, node: Node) -> Element:
        if node.text not in self._known:
            checkpoint()
            self._known[node.text] = self.reduced(self._convert(node))
        return self._known[node.text]

    def _convert(self, node: Node) -> Element:
        if node.op == "number":
            return constant(node.value)
        if node.op == "name" and node.names:
            return self.variable(node)
        if node.op == "neg":
            return -self.of(node.args[0])
        if node.op in _DEFINITIONS:
            return self.of(parse_expression(_DEFINITIONS[node.op]).substitute({"x": node.args[0]}))
        functions = {
            "exp": self.exp,
            "log": self.log,
            "Phi": self.normal_cdf,
            "phi": self.density,
        }
        if node.op not in (*FIELD_OPERATIONS, *functions, "^", "max", "min"):
            raise Undecidable(f"{node.text[:40]} is no elementary function of reals")
        first, *rest = map(self.of, node.args)
        if node.op == "/":
            return first * self._reciprocal(rest[0])
        if node.op in FIELD_OPERATIONS:
            return FIELD_OPERATIONS[node.op](first, *rest)
        if node.op in ("max", "min"):
            return self._extreme(first, rest, 1 if node.op == "max" else -1)
        if node.op == "^":
            return self._power(first, rest[0])
        return functions[node.op](first)

    def _implies(self, x: Element, op: str) -> bool:
        return self.domain is not None and self.domain.implies(self.formula(x), op)

    def _sign(self, x: Element) -> int:
        for sign, op in ((1, ">"), (-1, "<")):
            if self._implies(x, op):
                return sign
        raise Unsettled(self.formula(x))

    def _reciprocal(self, x: Element) -> Element:
        if x.is_zero():
            raise Undecidable("a formula divides by 0")
        for factor, count in self.factors(x)[1] if self.domain else ():
            if count > 0:
                self._sign(factor)
        return x**-1

    def _extreme(self, best: Element, others: list[Element], side: int) -> Element:
        for other in others:
            if not self._implies(lead := side * (best - other), ">="):
                if not self._implies(lead, "<="):
                    raise Unsettled(self.formula(lead))
                best = other
        return best

    def _power(self, base: Element, exponent: Element) -> Element:
        value = as_rational(exponent)
        if value is not None and value.q == 1 and abs(value) <= MAX_DEGREE:
            return whole_power(self._reciprocal(base) if value < 0 else base, abs(int(value)))
        if self.domain is None:
            raise Undecidable("a formula too large to reason about")
        if not self._implies(base, ">") and self._implies(base, "=="):
            if self._sign(exponent) < 0:
                raise Undecidable("a formula divides by 0")
            return constant(0)
        return self.exp(exponent * self.log(base))

    def log(self, x: Element) -> Element:
        if self.domain is None:
            return self.log_of_factor(x)
        lead, factors = self.factors(x)
        signed = [(factor, self._sign(factor), count) for factor, count in factors]
        if lead * prod(sign for _, sign, count in signed if count % 2) <= 0:
            raise Undecidable("a formula has the logarithm or a root of a number that is at most 0")
        parts = [(sign * factor, count) for factor, sign, count in signed]
        parts += [(p * ONE, n) for p, n in _primes(abs(lead.p))]
        parts += [(p * ONE, -n) for p, n in _primes(lead.q)]
        return sum((count * self.log_of_factor(part) for part, count in parts), constant(0))


def _primes(whole: fmpz) -> list[tuple[fmpq, int]]:
    """Factors whose product is the number. Only a short number is taken apart."""
    factors = whole.factor() if whole.bit_length() <= 32 else [(whole, 1)]
    return [(fmpq(p), int(n)) for p, n in factors]


def computed(job: Callable[[NormalForm], T], domain: GeneratorSigns | None = None) -> T:
    """Run a job on new generators, and again whenever exp(x/2) turns up after exp(x)."""
    units: dict[str, fmpq] = {}
    for _ in range(_MAX_RESTARTS):
        try:
            return job(NormalForm(units, domain))
        except FinerUnit:
            continue
        except InputError as error:
            raise Undecidable("a formula too large to write down") from error
    raise Undecidable("a formula with too many different exponents")
