"""A remembered text is never that of another polynomial."""

from flint import fmpq

from verify.checker.symbolic.generators import GENERATORS, spelled, text_of
from verify.checker.symbolic.signs import factorised


def test_polynomials_that_agree_at_a_point_keep_their_own_texts(monkeypatch):
    monkeypatch.setattr("verify.checker.symbolic.generators._SOME_POINT", [fmpq(1)] * 40)
    x, y = GENERATORS[:2]
    polynomials = [f.numerator for f in (x, y, x * y, 2 * x - y, x**200, y)]
    assert list(map(text_of, polynomials)) == list(map(str, polynomials))
    assert len({spelled(f) for f in (x, x / y, y / x, 1 / y, x * y / y)}) == 4


def test_a_linear_polynomial_is_factorised_as_flint_does_it():
    x, y = (generator.numerator for generator in GENERATORS[:2])
    for polynomial in (x, -x, 6 - 4 * y, x / 6 - y / 4 + 2, -3 * x / 7):
        lead, factors = factorised(polynomial)
        assert (lead, [(f.polynomial, f.power) for f in factors]) == polynomial.factor()
