"""Add a class or a divergence of the user's to the language, and refuse what cannot be one."""

import math
import numbers
from collections.abc import Mapping, Sequence
from itertools import combinations, product
from typing import Any

from flint import fmpq

from verify.arithmetic import INF, Number, above, is_infinite, rational, sqrt
from verify.errors import InputError, Undecidable
from verify.language.classes import template
from verify.language.syntax import KEYWORDS, OPERATIONS, SIZES
from verify.language.vocabulary import BUILT_IN, OPERATORS, QUANTITIES, f_divergence
from verify.model.divergences import Term
from verify.privacy.definition import CLASSES, PrivacyClass, class_of

_MASSES = [fmpq(0), fmpq(1, 50), fmpq(1, 7), fmpq(1, 3), fmpq(1)]
_KINDS_OF_NODE = {*OPERATORS, *OPERATIONS, *KEYWORDS, "number", "decimal", "blank", "inf", "name"}
_KINDS_OF_NODE |= {"list", "object", "row", "stage"}
_NEGLIGIBLE = fmpq(1, 10**30)


def define_class(
    name: str, parameters: Sequence[str] | Mapping[str, str], **definition: Any
) -> PrivacyClass:
    """Add a class, by `condition=` on K or by `between_rows=` on any two of its rows, A and B.

    `parameters` lists the names, or maps each to its kind. `defaults=` holds those that may be left
    out, and `latex=` a template for each number of arguments.
    """
    _require_free(name, QUANTITIES)
    if isinstance(parameters, str):
        raise InputError(f"parameters = '{parameters}' must list names. Write ['{parameters}'].")
    defined = class_of(name, parameters, **definition)
    used = template(defined.condition).names if isinstance(defined.condition, str) else ()
    for stray in (n for n in used if n not in (*defined.parameters, *SIZES)):
        raise InputError(
            f"The class '{name}' uses '{stray}', which is not one of its parameters "
            f"({', '.join(defined.parameters)}). Correct the name, or list it."
        )
    CLASSES[name] = defined
    return defined


def define_divergence(name: str, term: Term, *, high: Number = INF, latex: str = "") -> None:
    """Add an f-divergence by one letter's term q f(p/q). `high` is its largest value.

    The term must be convex and homogeneous, 0 for p = q, and right where p or q is 0. That is
    tested at a few masses, and proofs trust it at the others.
    """
    _require_free(name, CLASSES)
    if isinstance(high, numbers.Real):
        high = INF if math.isinf(high) else rational(high)
    try:
        fault = _fault(term, high)
    except (TypeError, ArithmeticError, ValueError, Undecidable) as error:
        raise InputError(
            f"The term of '{name}' fails on exact numbers: {error}. Write a function of two "
            "masses, which may be 0, with + - * /, whole numbers, and log, sqrt or power from "
            "verify.arithmetic. For a formula in x, write Df(f, A, B) in the claim."
        ) from error
    if fault:
        raise InputError(
            f"The term of '{name}' {fault}. It must be q*f(p/q) for a convex f with f(1) = 0."
        )
    QUANTITIES[name] = f_divergence(term, high, [latex] if latex else ())


def _require_free(name: str, other_words: Mapping[str, Any]) -> None:
    if not (isinstance(name, str) and name.isidentifier()):
        raise InputError(f"name = {name!r:.60} must be one word, such as 'my_own'. Change it.")
    if name in BUILT_IN or name in _KINDS_OF_NODE:
        raise InputError(f"'{name}' is built in, and proofs rely on its meaning. Use another name.")
    if name in other_words:
        raise InputError(f"'{name}' is already a word of another kind. Use another name.")


def _fault(term: Term, high: Number) -> str | None:
    term(sqrt(fmpq(1, 2)), sqrt(fmpq(1, 3)))  # irrational masses support fewer operators
    letters = list(product(_MASSES, repeat=2))
    for p, q in letters:
        whole, half = term(p, q), term(p / 2, q / 2)
        if p == q and _differ(whole, fmpq(0)):
            return f"is not 0 at p = q = {p}"
        if _differ(whole, 2 * half):
            return f"does not halve when p = {p} and q = {q} do"
    for (p, q), (r, s) in combinations(letters, 2):
        if _exceeds(term(p + r, q + s), term(p, q) + term(r, s)):
            return f"grows when the letters ({p}, {q}) and ({r}, {s}) are merged"
    if _exceeds(term(fmpq(1), fmpq(0)) + term(fmpq(0), fmpq(1)), high):
        return f"exceeds high = {high} for disjoint distributions"
    return None


def _exceeds(first: Number, second: Number) -> bool:
    if is_infinite(first) or is_infinite(second):
        return bool(first > second)
    return bool(above(first - second) > _NEGLIGIBLE)


def _differ(first: Number, second: Number) -> bool:
    return _exceeds(first, second) or _exceeds(second, first)
