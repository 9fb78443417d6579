"""Conditions as SMT-LIB text. Only generated names and integers ever go into it."""

from collections.abc import Iterable
from itertools import compress
from typing import TypeAlias

from flint import fmpq, fmpq_mpoly

Logic: TypeAlias = str
TRUE, FALSE = "true", "false"


def _join(connective: str, parts: Iterable[Logic], neutral: Logic, absorbing: Logic) -> Logic:
    distinct = [part for part in dict.fromkeys(parts) if part != neutral]
    if absorbing in distinct:
        return absorbing
    if len(distinct) > 1:
        return f"({connective} {' '.join(distinct)})"
    return distinct[0] if distinct else neutral


def all_of(parts: Iterable[Logic]) -> Logic:
    return _join("and", parts, TRUE, FALSE)


def any_of(parts: Iterable[Logic]) -> Logic:
    return _join("or", parts, FALSE, TRUE)


def negation(part: Logic) -> Logic:
    return {TRUE: FALSE, FALSE: TRUE}.get(part) or f"(not {part})"


def implies(premise: Logic, conclusion: Logic) -> Logic:
    return any_of([negation(premise), conclusion])


def either(condition: Logic, then: Logic, otherwise: Logic) -> Logic:
    if then == otherwise:
        return then
    return any_of([all_of([condition, then]), all_of([negation(condition), otherwise])])


def numeral(value: fmpq) -> str:
    size = f"{abs(value.p)}.0" if value.q == 1 else f"(/ {abs(value.p)}.0 {value.q}.0)"
    return f"(- {size})" if value < 0 else size


def polynomial(value: fmpq_mpoly) -> str:
    terms = []
    for exponents, coefficient in value.terms():
        factors = [f"x{i}" for i, n in compress(enumerate(exponents), exponents) for _ in range(n)]
        terms.append(
            f"(* {numeral(coefficient)} {' '.join(factors)})" if factors else numeral(coefficient)
        )
    return f"(+ 0.0 {' '.join(terms)})"
