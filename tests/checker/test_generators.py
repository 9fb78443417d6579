"""A remembered text is never that of another polynomial."""

from flint import fmpq

from verify.checker.symbolic.generators import GENERATORS, spelled, text_of


def test_polynomials_that_agree_at_a_point_keep_their_own_texts(monkeypatch):
    monkeypatch.setattr("verify.checker.symbolic.generators._SOME_POINT", [fmpq(1)] * 40)
    x, y = GENERATORS[:2]
    polynomials = [f.numerator for f in (x, y, x * y, 2 * x - y, x**200, y)]
    assert list(map(text_of, polynomials)) == list(map(str, polynomials))
    assert len({spelled(f) for f in (x, x / y, y / x, 1 / y, x * y / y)}) == 4
