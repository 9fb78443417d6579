"""Normal forms as people write them: 1 - p for -(p - 1), x^a for exp(a log x), terms collected."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from flint import fmpq

from verify.checker.calculus.domain import Domain
from verify.checker.calculus.elements import Element, collected, generators_in, whole
from verify.checker.calculus.formulas import FUNCTIONS
from verify.checker.calculus.normal_form import NormalForm, computed
from verify.checker.symbolic.generators import constant
from verify.errors import Undecidable
from verify.language.building import is_subtracted, monomial, negative, total
from verify.language.syntax import ONE, ZERO, Node, apply, number


def readable(formula: Node, domain: Domain) -> Node:
    """A formula with the same value on the domain, or the same one if it has no normal form."""
    with suppress(Undecidable):
        normal = domain.simplify(formula)
        return computed(lambda form: _Writer(form, domain).shortest(form.of(normal)))
    return formula


class _Writer:
    def __init__(self, form: NormalForm, domain: Domain) -> None:
        self.form, self.domain = form, domain

    def shortest(self, x: Element) -> Node:
        """One product, or a sum with a term for each logarithm."""
        logs = [i for i in generators_in(x) if self.form.generators[i].formula.op == "log"]
        parts = [
            self.product(c * m / whole(x.denominator)) for c, m in collected(x.numerator, logs)
        ]
        spread = total(term for part in parts for term in summands(part))
        return min(self.product(x), spread, key=lambda formula: formula.size)

    def product(self, x: Element) -> Node:
        lead, factors = self.form.factors(x)
        sums = [(f, n) for f, n in factors if len(f.numerator) > 1]
        turned = [k for k, (f, _) in enumerate(sums) if self._has_sign(f, "<=")]
        free = [k for k, (f, n) in enumerate(sums) if n % 2 and self._is_unsure(f)]
        turned += free[:1] if lead * (-1) ** sum(sums[k][1] % 2 for k in turned) < 0 else []
        lead *= (-1) ** sum(sums[k][1] % 2 for k in turned)
        sums = [(-f if k in turned else f, n) for k, (f, n) in enumerate(sums)]
        single = [(min(generators_in(f)), n) for f, n in factors if len(f.numerator) == 1]
        written = [*self._generators(single), *((self._sum(f), n) for f, n in sums)]
        return monomial(lead, sorted(written, key=_place)) if lead else ZERO

    def _is_unsure(self, x: Element) -> bool:
        has_sign = self._has_sign(x, "<=") or self._has_sign(x, ">=")
        return not has_sign and min(x.numerator.coeffs()) < 0

    def _has_sign(self, x: Element, op: str) -> bool:
        return self.domain.plainly(self.form.formula(x), op)

    def _sum(self, x: Element) -> Node:
        """By its logarithms if it has some, or else by its exponentials, or else term by term."""
        used = generators_in(x)
        for kinds in (("log", "Phi"), ("exp",), ("name", "phi", *FUNCTIONS)):
            formulas = {i: self.form.generators[i].formula for i in used}
            chosen = [
                i for i, f in formulas.items() if f.op in kinds and (f.names or "name" in kinds)
            ]
            if len(groups := collected(x.numerator, chosen)) > 1:
                break
        terms = [self.product(c * m) for c, m in groups]
        return total(term for written in terms for term in summands(written))

    def _generators(self, powers: Iterable[tuple[int, int]]) -> Iterable[tuple[Node, int]]:
        """Exponentials are joined, and those of a logarithm become powers."""
        exponents: dict[int | None, Element] = defaultdict(lambda: constant(0))
        for index, count in powers:
            formula, argument, _ = self.form.generators[index]
            if formula.op == "exp":
                exponents[self._base(argument)] += count * argument
            else:
                yield apply(formula.op, self.product(argument)) if formula.args else formula, count
        for base, exponent in exponents.items():
            yield self._power(base, exponent)

    def _base(self, exponent: Element) -> int | None:
        """The one logarithm of which an exponent is a multiple."""
        logs = [i for i in generators_in(exponent) if self.form.generators[i].formula.op == "log"]
        varying = [i for i in logs if self.form.generators[i].formula.names] or logs
        is_linear = len(varying) == 1 and exponent.numerator.degrees()[varying[0]] == 1
        return varying[0] if is_linear else None

    def _power(self, base: int | None, exponent: Element) -> tuple[Node, int]:
        if base is None:
            power = self.product(exponent)
            return apply("exp", negative(power) if power.op == "neg" else power), (-1) ** (
                power.op == "neg"
            )
        logarithm = self.form.generators[base]
        value = self.product(logarithm.argument)
        power = self.product(exponent / self.form.of(logarithm.formula))
        side = -1 if is_subtracted(power) else 1
        size = power if side > 0 else negative(power)
        if size == number(fmpq(1, 2)):
            return apply("sqrt", value), side
        return (value if size == ONE else apply("^", value, size)), side


def summands(formula: Node) -> list[Node]:
    """Those of a sum, each with its sign."""
    if formula.op == "neg":
        return [negative(term) for term in summands(formula.args[0])]
    if formula.op not in ("+", "-"):
        return [formula]
    rest = summands(formula.args[1])
    return summands(formula.args[0]) + (rest if formula.op == "+" else list(map(negative, rest)))


def _place(power: tuple[Node, int]) -> tuple[bool, int, str]:
    formula = power[0]
    return formula.op in FUNCTIONS and bool(formula.names), formula.size, formula.text
