"""Bounds on a Renyi divergence by Holder's inequality, from the others that a statement has."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import combinations, islice
from typing import Any

import sympy

from verify.checker.chaining.holder import exponents
from verify.checker.chaining.steps import read_step
from verify.engine.chaining.rules import Application, Bound, Rule
from verify.engine.derive.to_sympy import to_sympy
from verify.errors import InputError, Rejected
from verify.language.parser import parse_expression
from verify.language.statement import Statement
from verify.language.syntax import ONE, Node, apply

_MOST_BASES = 40


def by_holder(target: Node, statement: Statement) -> Iterator[Bound]:
    others = [q for q in statement.quantities if q.op == "Renyi" and q != target]
    distributions = list(dict.fromkeys(x for q in (target, *others) for x, _ in exponents(q)))
    for terms in islice(_bases(others, distributions), _MOST_BASES):
        with suppress(Rejected, InputError):
            if weights := _weights(target, terms, distributions):
                document = {"holder": target.text, "weights": weights}
                step = read_step(statement, document)
                bound = apply("/", step.conclusions[0].args[1], apply("-", target.args[0], ONE))
                yield Bound(bound, [Application(_rule(statement, document), {}, step)])


def _rule(statement: Statement, document: Mapping[str, Any]) -> Rule:
    return Rule("holder", lambda: statement, lambda prove: document)


def _bases(divergences: list[Node], distributions: list[Node]) -> Iterator[tuple[Node, ...]]:
    """As many monomials as there are distributions, with the most divergences first."""
    found = combinations([*divergences, *distributions], len(distributions))
    return (terms for terms in found if not terms[0].kind)


def _weights(target: Node, terms: tuple[Node, ...], distributions: list[Node]) -> dict[str, str]:
    def column(term: Node) -> list[sympy.Expr]:
        return [sum(to_sympy(p) for x, p in exponents(term) if x == d) for d in distributions]

    matrix = sympy.Matrix(list(map(column, terms))).T
    if sympy.simplify(matrix.det()) == 0:
        return {}
    weights = map(sympy.factor, matrix.LUsolve(sympy.Matrix(column(target))))
    found = {term: weight for term, weight in zip(terms, weights, strict=True) if weight != 0}
    return {term.text: parse_expression(str(weight)).text for term, weight in found.items()}
