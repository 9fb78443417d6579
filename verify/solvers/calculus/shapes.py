"""Take a normal form apart: its factors, its functions and their coefficients, and its roots."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

from verify.checker.calculus.elements import Element, collected, generators_in
from verify.checker.calculus.formulas import FUNCTIONS
from verify.checker.calculus.normal_form import NormalForm, computed
from verify.checker.symbolic.generators import constant
from verify.errors import Undecidable
from verify.language.building import minus, negative
from verify.language.syntax import Node, apply, name, number

_REMEMBERED = 8192


@lru_cache(_REMEMBERED)
def factors(formula: Node) -> list[tuple[Node, int]]:
    """The irreducible factors, with negative counts for those of the denominator."""
    if formula.op in ("*", "/", "neg") or (formula.op == "^" and _is_count(formula.args[1])):
        counts: Counter[Node] = Counter()
        for part, power in _parts(formula):
            counts.update({f: power * count for f, count in factors(part)})
        return sorted(((f, n) for f, n in counts.items() if n), key=lambda found: found[1] < 0)

    def job(form: NormalForm) -> list[tuple[Node, int]]:
        return [(form.formula(f), count) for f, count in form.factors(form.of(formula))[1]]

    return computed(job)


def _is_count(exponent: Node) -> bool:
    return exponent.op == "number" and exponent.value.q == 1


def _parts(product: Node) -> Iterable[tuple[Node, int]]:
    if product.op == "^":
        return [(product.args[0], int(product.args[1].value))]
    return zip(product.args, (1, -1 if product.op == "/" else 1), strict=False)


@lru_cache(_REMEMBERED)
def functions(formula: Node, x: str | None = None) -> list[Node]:
    """The functions in it that vary, or that vary with x."""
    found = dict.fromkeys(n for n in formula.walk() if n.op in FUNCTIONS and n.names)
    return [node for node in found if x is None or x in node.names]


def is_root(f: Node) -> bool:
    return (
        f.op == "exp"
        and f.args[0].op == "/"
        and [a.op for a in f.args[0].args] == ["log", "number"]
    )


def _varying(form: NormalForm, f: Element, x: str, *kinds: str) -> list[int]:
    formulas = {i: form.generators[i].formula for i in sorted(generators_in(f))}
    return [i for i, formula in formulas.items() if x in formula.names and formula.op in kinds]


@lru_cache(_REMEMBERED)
def coefficients(formula: Node, x: str) -> tuple[list[Node], list[Node]]:
    """Those of the log and Phi that vary with x, and its other terms, by their exponentials."""

    def job(form: NormalForm) -> tuple[list[Node], list[Node]]:
        f = form.of(formula)
        logs, exps = _varying(form, f, x, "log", "Phi"), _varying(form, f, x, "exp")
        by_logs, by_all = collected(f.numerator, logs), collected(f.numerator, exps + logs)
        terms = [c * m for c, m in by_all if exps and not _varying(form, m, x, "log", "Phi")]
        of_logs = [c for c, m in by_logs if not m.numerator.is_constant()]
        return list(map(form.formula, of_logs)), list(map(form.formula, terms))

    return computed(job)


@lru_cache(_REMEMBERED)
def summands(formula: Node) -> list[Node]:
    """Its terms, one for each product of its exponentials."""

    def job(form: NormalForm) -> list[Node]:
        f = form.of(formula)
        exps = [i for i in generators_in(f) if form.generators[i].formula.op == "exp"]
        return [form.formula(c * m) for c, m in collected(f.numerator, exps)]

    return computed(job)


@lru_cache(_REMEMBERED)
def roots(formula: Node, x: str) -> list[Node]:
    """Formulas for values of x at which it may be 0. They need not be defined."""
    found: list[Node] = []
    with suppress(Undecidable, ZeroDivisionError):
        for factor, count in factors(formula):
            if count > 0 and x in factor.names:
                found += computed(lambda form: list(_solved(form, form.of(factor), x)))  # noqa: B023
    return list(dict.fromkeys(found))


def _solved(form: NormalForm, f: Element, x: str) -> Iterator[Node]:
    """By undoing one function after another, if only one generator varies with x."""
    varying = _varying(form, f, x, "name", *FUNCTIONS)
    if len(varying) > 1 and varying == _varying(form, f, x, "exp"):
        yield from _by_exponents(form, f, x, varying)
    if len(varying) != 1 or _varying(form, f, x, "Phi"):
        return
    generator = form.generators[varying[0]]
    for value in _polynomial_roots(form, f, varying[0]):
        if generator.formula.op == "name":
            yield value
        else:
            inverse = apply("log" if generator.formula.op == "exp" else "exp", value)
            yield from _where_equal(form.formula(generator.argument), inverse, x)


def _by_exponents(form: NormalForm, f: Element, x: str, exps: list[int]) -> Iterator[Node]:
    """a exp(u) + b exp(v) is 0 where u - v = log(-b/a)."""
    if len(terms := collected(f.numerator, exps)) == 2:
        (a, first), (b, second) = terms
        degrees = first.numerator.degrees(), second.numerator.degrees()
        parts = (int(degrees[0][i] - degrees[1][i]) * form.generators[i].argument for i in exps)
        exponent = form.formula(sum(parts, constant(0)))
        yield from _where_equal(exponent, apply("log", form.formula(-b / a)), x)


def _where_equal(formula: Node, value: Node, x: str) -> Iterator[Node]:
    level = name("#v")
    return (root.substitute({level.text: value}) for root in roots(minus(formula, level), x))


def _polynomial_roots(form: NormalForm, f: Element, index: int) -> Iterator[Node]:
    by_degree = {int(m.numerator.total_degree()): c for c, m in collected(f.numerator, [index])}
    top = max(by_degree)
    is_positive = form.generators[index].formula.op == "exp"
    if by_degree.keys() == {1}:
        yield from () if is_positive else [number(0)]
    elif by_degree.keys() == {0, top}:
        value = form.formula(-by_degree[0] / by_degree[top])
        yield (root := value if top == 1 else apply("^", value, apply("/", number(1), number(top))))
        yield from [negative(root)] if top % 2 == 0 and not is_positive else ()
    elif top == 2:
        middle = -by_degree[1] / by_degree[2] / 2
        reach = apply("sqrt", form.formula(middle * middle - by_degree.get(0, 0) / by_degree[2]))
        yield from (apply(op, form.formula(middle), reach) for op in "+-")
