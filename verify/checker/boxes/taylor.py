"""Taylor models: numbers that vary over a box, with an error of the third order in its width.

Each coordinate is its centre plus its half-width times an offset in [-1, 1]. A number is a
polynomial of degree 2 in the offsets whose coefficients are balls: at every point of the box, some
choice from those balls gives its value. So x - x is 0, which intervals do not see.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

from flint import arb, fmpq

from verify.arithmetic import Infinity, Number, Real, Varying, exp, log
from verify.arithmetic.real import BALL_OPERATIONS
from verify.checker.boxes.paths import BoxPath
from verify.errors import Rejected, Undecidable

_UNIT = arb(0, 1)
_ZERO = arb(0)
_CONSTANTS = (fmpq, int, Real)


@cache
def pairs(offsets: int) -> list[tuple[int, int]]:
    """The products of two offsets. A number's terms are the offsets, and then these."""
    return list(combinations_with_replacement(range(offsets), 2))


class Frame(NamedTuple):
    """What all the numbers of one computation share."""

    offsets: int
    path: BoxPath

    @property
    def size(self) -> int:
        return self.offsets + len(pairs(self.offsets))

    def polynomial(self, coefficients: Sequence[fmpq]) -> "Taylor":
        if len(coefficients) != 1 + self.size:
            raise Rejected(f"a multiplier on a box must have {1 + self.size} coefficients")
        centre, *terms = map(arb, coefficients)
        return Taylor(centre, terms, self)

    def coordinate(self, offset: int, low: fmpq, high: fmpq) -> "Taylor":
        terms = [(high - low) / 2 if k == offset else fmpq(0) for k in range(self.size)]
        return self.polynomial([(low + high) / 2, *terms])

    def holding(self, values: arb) -> "Taylor":
        """A number of which nothing is known but a ball."""
        return Taylor(values, [_ZERO] * self.size, self)


def ball(value: Number) -> arb:
    if isinstance(value, Taylor):
        return value.centre + sum(value.spreads) * _UNIT
    if not isinstance(value, _CONSTANTS):
        raise Undecidable("a number that is not finite, or only known numerically")
    return value.ball if isinstance(value, Real) else arb(value)


def ends(value: Number) -> tuple[arb, arb]:
    """Exact numbers below and above all its values."""
    if isinstance(value, Taylor):
        centre, spread = value.centre, sum(value.spreads)
    else:
        centre, spread = ball(value), 0
    low, high = centre - spread, centre + spread
    if not (low.is_finite() and high.is_finite()):
        raise Undecidable("a number with no finite enclosure on a box")
    return low.lower(), high.upper()


def _comparison(*true_for: int) -> Callable[["Taylor", Any], bool]:
    def method(self: "Taylor", other: Any) -> bool:
        if isinstance(other, Infinity):
            return -other.sign in true_for
        return 0 in true_for if other is self else (self - other).has_sign(frozenset(true_for))

    return method


class Taylor(Varying):
    __slots__ = ("_signs", "_spreads", "centre", "frame", "terms")

    def __init__(self, centre: arb, terms: Sequence[arb], frame: Frame) -> None:
        self.centre, self.terms, self.frame = centre, terms, frame
        self._spreads: tuple[arb, arb] | None = None
        self._signs: frozenset[int] | None = None  # those that the path so far leaves possible

    @property
    def spreads(self) -> tuple[arb, arb]:
        """Bounds on the size of the linear part, and of the quadratic part."""
        if self._spreads is None:
            sizes, count = list(map(abs, self.terms)), self.frame.offsets
            self._spreads = sum(sizes[:count], _ZERO).upper(), sum(sizes[count:], _ZERO).upper()
        return self._spreads

    def has_sign(self, wanted: frozenset[int]) -> bool:
        if self._signs is None:
            low, high = ends(self)
            possible = {-1: low < 0, 0: low <= 0 <= high, 1: high > 0}
            self._signs = frozenset(sign for sign in possible if possible[sign])
        yes, no = self._signs & wanted, self._signs - wanted
        outcome = self.frame.path.either() if yes and no else bool(yes)
        self._signs = yes if outcome else no
        return outcome

    def _line(self, scale: arb, shift: arb = _ZERO) -> "Taylor":
        return Taylor(self.centre * scale + shift, [s * scale for s in self.terms], self.frame)

    def _times(self, other: "Taylor") -> "Taylor":
        (x, s), (y, t) = (self.centre, self.terms), (other.centre, other.terms)
        terms = [u * y + v * x for u, v in zip(s, t, strict=True)]
        for k, (i, j) in enumerate(pairs(self.frame.offsets), self.frame.offsets):
            terms[k] += s[i] * t[j] if i == j else s[i] * t[j] + s[j] * t[i]
        (linear, quadratic), (other_linear, other_quadratic) = self.spreads, other.spreads
        dropped = linear * other_quadratic + quadratic * (other_linear + other_quadratic)
        return Taylor(x * y + dropped * _UNIT, terms, self.frame)

    def _series(self, constant: arb, linear: arb, quadratic: arb, cubic: arb) -> "Taylor":
        """A series in h = self - midpoint, whose remainder is at most cubic |h|^3."""
        h = Taylor(self.centre - self.centre.mid(), self.terms, self.frame)
        reach = ball(h).abs_upper()
        product = h._line(quadratic, linear)._times(h)
        centre = product.centre + constant + cubic * reach * reach * reach * _UNIT
        return Taylor(centre, product.terms, self.frame)

    def _least_positive(self) -> arb:
        if not (low := ends(self)[0]) > 0:
            raise Undecidable("a number may reach 0 in a box")
        return low

    def __add__(self, other: Any) -> Number:
        if isinstance(other, Taylor):
            terms = [s + t for s, t in zip(self.terms, other.terms, strict=True)]
            return Taylor(self.centre + other.centre, terms, self.frame)
        if isinstance(other, Infinity):
            ends(self)  # which raises for an unbounded number, as that may be infinite too
            return other
        if not isinstance(other, _CONSTANTS):
            return NotImplemented
        if _is(other, 0):
            return self
        return Taylor(self.centre + ball(other), self.terms, self.frame)

    def __mul__(self, other: Any) -> Number:
        if isinstance(other, Taylor):
            return self._times(other)
        if not isinstance(other, (*_CONSTANTS, Infinity)):
            return NotImplemented
        return fmpq(0) if _is(other, 0) else self if _is(other, 1) else self._line(ball(other))

    def __neg__(self) -> "Taylor":
        return Taylor(-self.centre, [-s for s in self.terms], self.frame)

    def __sub__(self, other: Any) -> Any:
        return fmpq(0) if other is self else self + -other

    def __rsub__(self, other: Any) -> Number:
        return -self + other

    def __truediv__(self, other: Any) -> Number:
        return self * (fmpq(1) / other)

    def __rtruediv__(self, other: Any) -> Number:
        """1/(m + h) differs from its series by -h^3 / (m^3 (m + h))."""
        if _is(other, 0):  # wherever it is defined
            return fmpq(0)
        if ends(self)[1] < 0:
            return -other / -self
        low, r = self._least_positive(), 1 / self.centre.mid()
        return self._series(r, -r * r, r * r * r, r * r * r / low) * other

    __radd__ = __add__
    __rmul__ = __mul__
    __lt__, __le__ = _comparison(-1), _comparison(-1, 0)
    __gt__, __ge__ = _comparison(1), _comparison(0, 1)
    __eq__, __ne__ = _comparison(0), _comparison(-1, 1)

    def __bool__(self) -> bool:
        return self != 0

    def exp(self) -> "Taylor":
        value = self.centre.mid().exp()
        return self._series(value, value, value / 2, ends(self)[1].exp() / 6)

    def normal_cdf(self) -> "Taylor":
        """Its first three derivatives are the density times 1, -x and x^2 - 1."""
        middle, span = self.centre.mid(), ball(self)
        density, cdf = BALL_OPERATIONS["phi"], BALL_OPERATIONS["Phi"]
        cubic = ((span * span - 1) * density(span)).abs_upper() / 6
        return self._series(cdf(middle), density(middle), -middle * density(middle) / 2, cubic)

    def log(self) -> "Taylor":
        """log(m + h) differs from its series by the integral of s^2 / (m^2 (m + s)) up to h."""
        low, r = self._least_positive(), 1 / self.centre.mid()
        return self._series(self.centre.mid().log(), r, -r * r / 2, r * r / (3 * low))

    def power(self, exponent: Number) -> Number:
        if exponent < 0:
            return 1 / self.power(-exponent)
        is_whole = isinstance(exponent, fmpq) and exponent.q == 1
        if is_whole and exponent < 2**32:
            return self._whole_power(int(exponent))
        low, high = ends(self)
        if low > 0:
            return exp(log(self) * exponent)
        if is_whole or not (high > 0 and isinstance(exponent, fmpq)):
            raise Undecidable("a power of a number that may be negative")
        return self.frame.holding(_ZERO.union(high ** ball(exponent)))  # wherever it is defined

    def _whole_power(self, count: int) -> Number:
        if count < 2:
            return self if count else fmpq(1)
        half = self._whole_power(count // 2)
        return half * half * self if count % 2 else half * half

    def max(self, other: Number) -> Number:
        """For any s in [0, 1], max(d, 0) - s d is at least 0, and peaks at an end of d's range."""
        if isinstance(other, Infinity):
            return other if other.sign > 0 else self
        low, high = ends(excess := self - other)
        if low >= 0 or high <= 0:
            return self if low >= 0 else other
        slope = arb(min(float(high / (high - low)), 1.0))
        return excess._line(slope, _ZERO.union(-slope * low).union((1 - slope) * high)) + other

    def ceil(self) -> "Taylor":
        low, high = ends(self)
        return self.frame.holding(low.ceil().union(high.ceil()))


def _is(value: Number, whole: int) -> bool:
    return type(value) in (int, fmpq) and value == whole
