"""Recognise an exact zero, which no ball around it can do.

A number is rewritten as a rational function of its irrational atoms, using only identities:
log(xy) = log x + log y, exp(kr) = exp(r)^k, sqrt(xy) = sqrt x sqrt y and sqrt(n)^2 = n. If the
numerator vanishes, so does the number. The converse is not needed and not claimed.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any

from flint import fmpq, fmpz

from verify.arithmetic.notation import FIELD_OPERATIONS
from verify.arithmetic.rational_function import RationalFunction
from verify.deadline import checkpoint
from verify.errors import TooLarge

_MAX_DEGREE = 256
_MAX_TERMS = 5_000
_MAX_GENERATORS = 2_000  # their memory grows as the square


def is_identically_zero(steps: Sequence[Any]) -> bool:
    """Whether the last of `steps`, a number's operations in the order of evaluation, is 0."""
    with suppress(TooLarge):
        return _vanishes(steps)
    return False


def _vanishes(steps: Sequence[Any]) -> bool:
    field = _Field([step for step in steps if _is_atom(step)], _numbered(steps))
    forms: dict[int, Any] = {}
    for step in steps:
        if _is_atom(step):
            form = field.atom(step)
        else:
            left, right = (forms.get(id(arg), arg) for arg in step.args)
            form = left ** int(right) if step.op == "^" else FIELD_OPERATIONS[step.op](left, right)
        if len(form.numerator) + len(form.denominator) > _MAX_TERMS:
            return False
        forms[id(step)] = form
    return field.vanishes(forms[id(steps[-1])])


def _numbered(steps: Sequence[Any]) -> dict[int, int]:
    """By id, with one number for the steps that are the same formula. Its text may be too long."""
    formulas: dict[Any, int] = {}
    numbers: dict[int, int] = {}
    for step in steps:
        formula = (step.op, *((numbers[id(x)],) if id(x) in numbers else x for x in step.args))
        numbers[id(step)] = formulas.setdefault(formula, len(formulas))
    return numbers


def _is_atom(step: Any) -> bool:
    if step.op == "^":
        exponent = step.args[1]
        return bool(exponent.q != 1 or abs(exponent) > 16 or isinstance(step.args[0], fmpq))
    return step.op not in FIELD_OPERATIONS


def _kind(atom: Any) -> str:
    if isinstance(atom.args[0], fmpq):
        if atom.op in ("exp", "log"):
            return str(atom.op)
        if atom.op == "^" and atom.args[1].q == 2 and abs(atom.args[1]) <= _MAX_DEGREE:
            return "root"
    return "opaque"


class _Field:
    """Generators for a set of atoms, with related atoms written in shared generators."""

    def __init__(self, atoms: Sequence[Any], numbers: Mapping[int, int]) -> None:
        def arguments(kind: str) -> list[fmpq]:
            return [atom.args[0] for atom in atoms if _kind(atom) == kind]

        self.numbers = numbers
        self.unit = reduce(fmpq.gcd, arguments("exp"), fmpq(0))
        self.bases = {kind: _coprime_base(arguments(kind)) for kind in ("log", "root")}
        keys: list[Any] = [("root", n) for n in self.bases["root"]]
        keys += [("log", n) for n in self.bases["log"]]
        keys += ["exp", *dict.fromkeys(numbers[id(x)] for x in atoms if _kind(x) not in self.bases)]
        if len(keys) > _MAX_GENERATORS:
            raise TooLarge(f"an identity may have {_MAX_GENERATORS:,} atoms")
        names = [f"x{i}" for i in range(len(keys))]
        self.generators = dict(zip(keys, RationalFunction.generators(names), strict=True))

    def atom(self, atom: Any) -> Any:
        kind, argument = _kind(atom), atom.args[0]
        if kind == "exp" and abs(argument / self.unit) <= _MAX_DEGREE:
            return self.generators["exp"] ** int(argument / self.unit)
        if kind not in self.bases:
            return self.generators[self.numbers[id(atom)]]
        factors = [(self._generator(kind, n), _multiplicity(n, argument)) for n in self.bases[kind]]
        if kind == "log":
            return sum(generator * count for generator, count in factors)
        return math.prod(root ** (count * int(atom.args[1].p)) for root, count in factors)

    def _generator(self, kind: str, n: fmpz) -> RationalFunction:
        generator = self.generators[kind, n]
        is_square = kind == "root" and n.is_square()
        return generator.constant(fmpq(n.isqrt())) if is_square else generator

    def vanishes(self, form: RationalFunction) -> bool:
        numerator = form.numerator
        for n in self.bases["root"]:
            numerator %= self.generators["root", n].numerator ** 2 - n
        return bool(numerator.is_zero())


def _coprime_base(values: Iterable[fmpq]) -> list[fmpz]:
    """Pairwise coprime integers whose powers make up every value, found without factoring."""
    pending = list({part for value in values for part in (value.p, value.q)})
    base: list[fmpz] = []
    while pending:
        checkpoint()
        n = pending.pop()
        if n == 1:
            continue
        other = next((b for b in base if b.gcd(n) > 1), None)
        if other is None:
            base.append(n)
        else:
            base.remove(other)
            common = n.gcd(other)
            pending += [common, n // common, other // common]
    return base


def _multiplicity(n: fmpz, value: fmpq) -> int:
    return _valuation(n, abs(value.p)) - _valuation(n, value.q)


def _valuation(n: fmpz, whole: fmpz) -> int:
    """How often n divides a whole number, by repeated squaring."""
    if whole % n:
        return 0
    pairs = _valuation(n * n, whole)
    return 2 * pairs + (whole // n ** (2 * pairs) % n == 0)
