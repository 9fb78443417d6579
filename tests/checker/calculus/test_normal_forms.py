"""Normal forms, derivatives and limits, against exact evaluation from the definitions."""

import random
from contextlib import suppress

import pytest
from flint import fmpq

from benchmarks.inequalities import inequality
from benchmarks.inequalities.attacks import formula
from verify.checker.calculus.derivative import End, value_at
from verify.checker.calculus.domain import domain_of
from verify.errors import InputError, Undecidable
from verify.language.evaluate import Scope
from verify.language.parser import parse_expression
from verify.language.syntax import name
from verify.results.calculus.readable import readable

TINY = fmpq(1, 10**30)


def domain(*given):
    return domain_of(inequality("0 <= 0", given).hypotheses, ())


def at(node, x):
    return Scope({"x": x, "y": fmpq(7, 3)})(node)


def is_near(a, b):
    return float(a - b) == pytest.approx(0, abs=1e-12 * (1 + abs(float(b))))


def test_random_formulas_keep_their_values_and_derivatives():
    where, draw, x, count = domain("0 < x < 1", "y > 2"), random.Random(0), fmpq(2, 7), 0
    for _ in range(120):
        try:
            normal = where.simplify(f := parse_expression(formula(draw, 3, "xy")))
        except (Undecidable, InputError):
            continue
        with suppress(Undecidable):  # a value past the limits on exponents
            assert is_near(at(normal, x), at(f, x)), f
            assert is_near(at(readable(f, where), x), at(f, x)), f
            assert is_near(at(where.derivative(f, "x"), x), (at(f, x + TINY) - at(f, x)) / TINY), f
            count += 1
    assert count > 60


@pytest.mark.parametrize(
    "zero",
    [
        "log(x*y/4) - log(x) - log(y) + 2*log(2)",
        "exp(x/2)^2*exp(y) - exp(x + y)",
        "x^(y - 1)*x - x^y",
        "sqrt(x + y)^3 - (x + y)*sqrt(x + y)",
        "cosh(x)^2 - sinh(x)^2 - 1",
        "abs(1 - y) - (y - 1)",
        "Phi(x - y) + Phi(y - x) - 2*Phi(0)",
    ],
)
def test_the_laws_of_exp_and_log_cancel(zero):
    assert domain("x > 0", "y > 1").simplify(parse_expression(zero)).text == "0"


@pytest.mark.parametrize(
    "undefined", ["x/x", "0*log(x)", "log(x^2)", "sqrt(x - 1)^2", "x^y", "(1/x)^0", "x^200", "inf"]
)
def test_what_may_have_no_smooth_value_has_no_normal_form(undefined):
    with pytest.raises(Undecidable):
        domain("x >= 0").simplify(parse_expression(undefined))


def limit(text, end, *given, order=3):
    place = None if "inf" in end else parse_expression(end.rstrip("+-"))
    side = 1 if end.endswith("+") or end == "-inf" else -1
    inside = End(side, place).before(name("x"), strict=True)
    near = domain("0 < x < 1" if place else "x > 2" if side < 0 else "x < -2", *given).where(
        *inside
    )
    return value_at(
        domain(*given), near.simplify(parse_expression(text)), name("x"), End(side, place), order
    )[0]


@pytest.mark.parametrize(
    ("text", "end", "expected"),
    [
        ("x*log(x)", "0+", "0"),
        ("x^x", "0+", "1"),
        ("x^y*log(x)^2 + y", "0+", "y"),
        ("log(x/(exp(x) - 1))/x", "0+", "-1/2"),
        ("(y^x - 1)/x", "0+", "log(y)"),
        ("exp(-1/x)/x^5", "0+", "0"),
        ("log(x)*log(1 - x)", "1-", "0"),
        ("(1 - x^y)/(1 - x)", "1-", "y"),
        ("(1 + y/x)^x", "inf", "exp(y)"),
        ("log(1 + exp(y*x)) - y*x", "inf", "0"),
        ("sqrt(x^2 + y*x) - x", "inf", "y/2"),
        ("tanh(x)", "-inf", "-1"),
        ("(Phi(y + x) - Phi(y) - x*phi(y))/x^2", "0+", "-y*phi(y)/2"),
        ("x^2*(1 - x*Phi(-x)/phi(x))", "inf", "1"),
        ("Phi(y*x) + x*Phi(-x)", "inf", "1"),
    ],
)
def test_limits(text, end, expected):
    assert is_near(at(limit(text, end, "y > 0"), None), at(parse_expression(expected), None))


@pytest.mark.parametrize(
    ("text", "end"),
    [
        ("log(x)", "0+"),
        ("x^y", "0+"),
        ("exp(y*x)", "inf"),
        ("x*y/(x*y^2 + 1)", "inf"),
        ("y/x", "0+"),
    ],
)
def test_a_limit_that_is_infinite_or_depends_on_a_sign_is_refused(text, end):
    with pytest.raises(Undecidable):
        limit(text, end, "y > -1")


def test_a_limit_is_not_read_from_a_remainder():
    with pytest.raises(Undecidable, match="more terms"):
        limit("(exp(x) - 1 - x)/x^2", "0+", order=2)
