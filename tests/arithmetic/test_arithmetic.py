import math
import pickle
from fractions import Fraction

import mpmath
import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from verify.arithmetic import (
    INF,
    Interval,
    above,
    below,
    exp,
    float_above,
    float_below,
    log,
    rational,
    to_text,
)
from verify.arithmetic.simplest import simplest_between
from verify.errors import Undecidable, Undefined
from verify.language.evaluate import Scope
from verify.language.parser import parse_expression


def value(text, **names):
    return Scope(names)(parse_expression(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [("exp(log(6))", 6), ("tanh(log(3)/2)", fmpq(1, 2)), ("e^(-2*log(3))", fmpq(1, 9)),
     ("sqrt(9/4)", fmpq(3, 2)), ("log(e^3)", 3), ("0.1 + 0.2", fmpq(3, 10)), ("-2^2", -4),
     ("2^3^2", 512), ("2^-1", fmpq(1, 2)), ("ceil(log(8)/log(2))", 3), ("(-2)^3", -8)],
)  # fmt: skip
def test_rational_values_stay_rational(text, expected):
    assert type(value(text)) is fmpq
    assert value(text) == expected


@pytest.mark.parametrize(
    ("left", "right"),
    [("log(6)", "log(2) + log(3)"), ("sqrt(2)*sqrt(6)", "2*sqrt(3)"), ("e^2", "e*e"),
     ("tanh(1/2)", "(e - 1)/(e + 1)"), ("log(4/9)", "2*log(2/3)")],
)  # fmt: skip
def test_identities_are_recognised_and_near_misses_are_not(left, right):
    assert value(left) == value(right)
    assert value(left) < value(f"{right} + 1e-900")
    assert value(left) > value(f"{right} - 1e-900")


def test_an_unrecognised_equality_is_never_guessed():
    with pytest.raises(Undecidable):
        assert value("sqrt(3 + 2*sqrt(2))") <= value("1 + sqrt(2)")


@pytest.mark.parametrize("text", ["1/0", "log(-1)", "sqrt(-1)", "1/(log(4) - 2*log(2))", "0*inf"])
def test_undefined(text):
    with pytest.raises(Undefined):
        value(text)


def test_rounding_encloses_what_mpmath_computes():
    x = value("log(7)/sqrt(5) + tanh(1/3) - 2^(1/7)")
    with mpmath.workdps(120):
        third, seventh = mpmath.mpf(1) / 3, mpmath.mpf(1) / 7
        truth = mpmath.log(7) / mpmath.sqrt(5) + mpmath.tanh(third) - 2**seventh
        truth = rational(mpmath.nstr(truth, 110))
    assert below(x) < truth < above(x) < below(x) + fmpq(1, 10**60)
    assert value(to_text(x)) == x == pickle.loads(pickle.dumps(x))


@given(st.fractions(), st.integers(-400, 400))
def test_floats_are_rounded_outwards(fraction, exponent):
    exact = fraction * Fraction(10) ** exponent
    low, high = float_below(rational(exact)), float_above(rational(exact))
    assert low <= exact <= high <= math.nextafter(low, math.inf)


@given(st.fractions(-5, 5, max_denominator=60), st.fractions(0, 1, max_denominator=60))
def test_simplest_rational(low, width):
    found = simplest_between(rational(low), rational(low + width))
    assert rational(low) <= found <= rational(low + width)
    assert all(math.ceil(low * q) > (low + width) * q for q in range(1, int(found.q)))


@given(
    st.lists(st.fractions(-3, 3, max_denominator=4), min_size=3, max_size=3).map(sorted),
    st.sampled_from(["1/x", "x^2", "x^3", "x^-2", "abs(x)*x", "log(x)", "sqrt(x) - x", "2^x"]),
)
def test_spans_enclose_every_defined_value(ends, text):
    low, inside, high = map(rational, ends)
    try:
        truth = value(text, x=inside)
    except Undefined:
        return
    span = value(text, x=Interval(low, high))
    assert span.low <= truth <= span.high


def test_overlapping_spans_do_not_compare():
    with pytest.raises(Undecidable):
        assert Interval(fmpq(0), INF) <= 1


def test_an_identity_is_found_between_atoms_too_deep_to_print():
    first, second = (log(sum([exp(fmpq(1, 3))] * 2000)) for _ in range(2))
    assert first == second
