"""Limits and curvature of a formula in x > 0, by sympy.

The expression is built from the formula's tree, so sympy never reads any text. Every answer is
certain: a property that cannot be shown is reported as absent, and a limit as Undecidable.
"""

import operator
from functools import lru_cache, reduce
from typing import Any

import sympy
from flint import fmpq
from sympy.series.gruntz import sign as eventual_sign

from verify import arithmetic
from verify.arithmetic import INF, Number
from verify.arithmetic.notation import FIELD_OPERATIONS
from verify.deadline import interruptible
from verify.errors import Undecidable
from verify.model.formula import Formula

_X = sympy.Symbol("x", positive=True)
_MAX = sympy.Function("maximum")  # sympy's own Max would try to order its arguments
_MAX_EXPONENT = 100  # numerator and denominator, wherever sympy has to multiply a power out
_FAILURES = (NotImplementedError, ValueError, TypeError, RecursionError, sympy.PoleError)
_TO_SYMPY: dict[str, Any] = {
    **FIELD_OPERATIONS,
    "x": lambda: _X,
    "^": operator.pow,
    "exp": sympy.exp,
    "log": sympy.log,
    "max": _MAX,
}
_FROM_SYMPY: dict[Any, Any] = {
    sympy.Add: lambda *terms: arithmetic.total(terms),
    sympy.Mul: lambda *factors: reduce(operator.mul, factors),
    sympy.Pow: arithmetic.power,
    sympy.exp: arithmetic.exp,
    sympy.log: arithmetic.log,
}


def _expression(value: Any) -> Any:
    if isinstance(value, int | fmpq):
        return sympy.Rational(int(fmpq(value).p), int(fmpq(value).q))
    if value.op not in _TO_SYMPY:
        raise Undecidable(f"an f with {value.op}")
    args = list(map(_expression, value.args))
    is_awkward = value.op == "^" and args[0] != _X and args[0].has(_X) and not _is_small(args[1])
    if is_awkward or _degree(e := _TO_SYMPY[value.op](*args)) > _MAX_EXPONENT:
        raise Undecidable(f"an f with an exponent past {_MAX_EXPONENT}")
    return e


def _degree(e: Any) -> float:
    """How large a polynomial sympy might make of it."""
    if not e.has(_X) or e == _X:
        return float(e == _X)
    if e.is_Pow and e.exp.is_number:
        return abs(float(e.exp)) * _degree(e.base)
    degrees = list(map(_degree, e.args))
    return sum(degrees) if e.is_Mul else max(degrees)


def _is_small(exponent: Any) -> bool:
    return bool(exponent.is_Rational and max(abs(exponent.p), exponent.q) <= _MAX_EXPONENT)


def _number(constant: Any) -> Number:
    if constant.is_Rational:
        return fmpq(constant.p, constant.q)
    named = {sympy.oo: INF, -sympy.oo: -INF, sympy.E: arithmetic.exp(1)}
    if constant in named:
        return named[constant]
    if constant.func not in _FROM_SYMPY or not constant.is_real:
        raise Undecidable("a limit of f that is not a real number")
    return _FROM_SYMPY[constant.func](*map(_number, constant.args))


@lru_cache(maxsize=1024)
@interruptible()
def limit(f: Formula, at_zero: bool) -> Number:
    """The limit of f(x) at 0, or of f(x)/x at infinity."""
    expression = _expression(f).subs(_X, 1 / _X) if at_zero else _expression(f) / _X
    try:
        eventual = expression.replace(_MAX, lambda a, b: a if _eventual_sign(a - b) >= 0 else b)
        return _number(sympy.limit(_leading_term(eventual), _X, sympy.oo))
    except _FAILURES as error:
        raise Undecidable(f"the limits of {f.text[:80]}") from error


def _eventual_sign(e: Any) -> Any:
    return eventual_sign(_leading_term(e), _X)


def _leading_term(e: Any) -> Any:
    """c x^k for a quotient of rational polynomials, which sympy is slow on, and otherwise e."""
    upper, lower = parts = [part.as_poly(_X) for part in e.as_numer_denom()]
    if all(part and (part.domain.is_ZZ or part.domain.is_QQ) for part in parts):
        return upper.LC() / lower.LC() * _X ** (upper.degree() - lower.degree())
    return e


@lru_cache(maxsize=1024)
@interruptible()
def is_convex(f: Formula) -> bool:
    return _is_convex(_expression(f))


def _is_convex(e: Any) -> bool:
    """By the second derivative where there is no kink, and by the rules of composition."""
    if not e.has(_MAX):
        return _is_smooth(e) and _has_sign(e.diff(_X, 2), strict=False)
    if e.is_Add:
        kinked, smooth = sympy.sift(e.args, lambda term: term.has(_MAX), binary=True)
        return all(map(_is_convex, [*kinked, sympy.Add(*smooth)]))
    if e.is_Mul:
        scale, rest = e.as_independent(_X)
        return bool(rest != e and not scale.has(_MAX) and scale.is_positive and _is_convex(rest))
    if e.is_Pow:
        base, exponent = e.args
        is_size = base.func == _MAX and (0 in base.args or sum(base.args) == 0)
        return bool(is_size and (exponent - 1).is_nonnegative and _is_convex(base))
    return e.func in (_MAX, sympy.exp) and all(map(_is_convex, e.args))


def _is_smooth(e: Any) -> bool:
    """No logarithm, root or quotient meets 0, for any x > 0."""
    if e.has(sympy.Abs, sympy.I, sympy.zoo, sympy.nan, sympy.oo, -sympy.oo):
        return False
    powers = [p for p in e.atoms(sympy.Pow) if not (p.exp.is_Integer and p.exp > 0)]
    bases = [part.args[0] for part in (*powers, *e.atoms(sympy.log))]
    return all(_has_sign(base, strict=True) for base in bases)


def _factored(e: Any) -> Any:
    exponents = [p.exp for p in e.atoms(sympy.Pow)]
    exponents += [p.args[0].as_coeff_Mul()[0] for p in e.atoms(sympy.exp)]
    return sympy.factor(e) if all(map(_is_small, exponents)) else sympy.expand_mul(e)


def _has_sign(e: Any, strict: bool) -> bool:
    """e > 0, or e >= 0, for every x > 0."""

    def plainly(part: Any) -> bool:
        return bool(part.is_positive if strict else part.is_nonnegative)

    def has_no_root(part: Any) -> bool:
        base = part.base if part.is_Pow and part.exp.is_Integer else part
        polynomial = base.as_poly(_X)
        if not polynomial or not all(c.is_Rational for c in polynomial.coeffs()):
            return False
        return bool(polynomial.LC() > 0 and polynomial.count_roots(inf=0) == 0)

    if plainly(e) or plainly(e := _factored(e)):
        return True
    return all(plainly(part) or has_no_root(part) for part in sympy.Mul.make_args(e))


@lru_cache(maxsize=1024)
@interruptible()
def is_operator_convex(f: Formula) -> bool:
    """Whether f'' is a sum of terms c (x + s1)^-k1 (x + s2)^-k2 ..., with k1 + k2 + ... <= 3.

    With c > 0 and every s, k >= 0, such a term is a mixture of 1 and the functions (x + s)^-3, by
    Feynman's formula for a product of denominators.
    """
    e = _expression(f)
    if e.has(_MAX) or not _is_smooth(e):
        return False
    forms = [curvature := _factored(e.diff(_X, 2)), sympy.expand_mul(curvature)]
    return any(all(map(_is_stieltjes, sympy.Add.make_args(form))) for form in forms)


def _is_stieltjes(term: Any) -> bool:
    scale, rest = term.as_independent(_X, as_Add=False)
    powers = [factor.as_base_exp() for factor in sympy.Mul.make_args(rest) if factor != 1]
    lines = all(base.diff(_X, 2) == 0 and base.is_positive for base, _ in powers)
    orders = [-exponent for _, exponent in powers]
    if not (lines and scale.is_positive and all(k.is_number and k.is_positive for k in orders)):
        return False
    return bool((3 - sympy.Add(*orders)).is_nonnegative)


@lru_cache(maxsize=1024)
@interruptible()
def curvature_in_powers(f: Formula) -> list[tuple[Number, fmpq, fmpq]] | None:
    """f'' as a sum of c ((x + s)/(1 + s))^k, with c > 0 and rational s >= 0 and k, or None."""
    e = _expression(f)
    if e.has(_MAX) or not _is_smooth(e):
        return None
    curvature = _factored(e.diff(_X, 2))
    for form in (curvature, sympy.expand_mul(curvature)):
        terms = [_as_power(term) for term in sympy.Add.make_args(form) if term != 0]
        if None not in terms:
            return [term for term in terms if term]
    return None


def _as_power(term: Any) -> tuple[Number, fmpq, fmpq] | None:
    scale, rest = term.as_independent(_X, as_Add=False)
    base, exponent = (_X, sympy.S.Zero) if rest == 1 else rest.as_base_exp()
    slope = base.diff(_X)
    if not (scale.is_positive and exponent.is_Rational and slope.is_Rational and slope > 0):
        return None
    shift = base.subs(_X, 0) / slope
    if not (shift.is_Rational and shift >= 0):
        return None
    return _number(term.subs(_X, 1)), _number(shift), _number(exponent)
