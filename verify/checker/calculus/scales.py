"""Compare the sizes of polynomials in things that grow or shrink with one large variable T.

The *scales* are T, log T, and exponentials of unbounded products of scales. Two monomials in them
are compared by their logarithms. Anything else in a polynomial is a constant or a remainder, which
is unknown but stays bounded. A coefficient that decides a comparison must be free of remainders,
and is shown to have one strict sign for all values of the other variables.
"""

from flint import fmpq_mpoly

from verify.checker.calculus.domain import Domain
from verify.checker.calculus.elements import Element, collected, generators_in
from verify.checker.calculus.normal_form import NormalForm, Unsettled
from verify.checker.symbolic.generators import constant
from verify.errors import Undecidable
from verify.language.syntax import name

LARGE = name("#T")  # no formula of the language has such a name


class TooFewTerms(Undecidable):
    """The limit depends on a remainder."""


class Scales:
    def __init__(self, form: NormalForm, domain: Domain) -> None:
        self.form, self.domain = form, domain
        self.large = form.variable(LARGE)
        self._log_of_large = form.log_of_factor(self.large)
        self._remainders: set[int] = set()

    def remainder(self) -> Element:
        new = self.form.variable(name(f"#R{len(self._remainders)}"))
        self._remainders |= generators_in(new)
        return new

    def limit(self, x: Element) -> Element:
        if self.vanishes(x):
            return constant(0)
        c, lower = self._dominant(x.denominator)
        lasting = [(d, m) for d, m in self._by_scale(x.numerator) if self.growth(m / lower) >= 0]
        if len(lasting) != 1 or self.growth(lasting[0][1] / lower) != 0:
            raise Undecidable("a limit that is not shown to be finite")
        return self._exact(lasting[0][0]) / c

    def vanishes(self, x: Element) -> bool:
        lower = self._dominant(x.denominator)[1]
        return all(self.growth(m / lower) < 0 for _, m in self._by_scale(x.numerator))

    def leading(self, x: Element) -> tuple[Element, Element]:
        """A nonzero constant c and a monomial m for which x/(c m) tends to 1."""
        (c, upper), (d, lower) = self._dominant(x.numerator), self._dominant(x.denominator)
        return c / d, upper / lower

    def _dominant(self, polynomial: fmpq_mpoly) -> tuple[Element, Element]:
        if polynomial.is_zero():
            raise Undecidable("a limit with the logarithm of 0")
        best, *others = self._by_scale(polynomial)
        for other in others:
            best = other if self.growth(other[1] / best[1]) > 0 else best
        self.sign(best[0])
        return best

    def growth(self, monomial: Element) -> int:
        """1 if it tends to infinity, -1 if it tends to 0, and 0 if it is 1."""
        logarithm, logs = self.logarithm(monomial)
        if not logarithm.is_zero():  # an unbounded monomial is at least log T, far above log log T
            c, largest = self.leading(logarithm)
            if self.growth(largest) > 0:
                return self.sign(c)
        elif logs or (monomial - 1).is_zero():
            return (logs > 0) - (logs < 0)
        raise Undecidable("a limit with two scales that cannot be compared")

    def logarithm(self, monomial: Element) -> tuple[Element, int]:
        """x and n for which the monomial is exp(x) (log T)^n."""
        upper, lower = monomial.numerator.degrees(), monomial.denominator.degrees()
        logarithm, logs = constant(0), 0
        for i in generators_in(monomial):
            formula, argument, _ = self.form.generators[i]
            count = int(upper[i] - lower[i])
            if formula.op == "log":
                logs = count
            else:
                logarithm += count * (argument if formula.op == "exp" else self._log_of_large)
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

    def sign(self, c: Element) -> int:
        formula = self.domain.simplify(self.form.formula(self._exact(c)))
        for sign, op in ((1, ">"), (-1, "<")):
            if self.domain.implies(formula, op):
                return sign
        raise Unsettled(formula)
