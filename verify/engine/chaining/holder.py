"""Bounds on a Renyi or KL divergence by Holder's inequality, from the others in a statement."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import combinations, islice
from typing import Any

import sympy

from verify.checker.chaining.holder import exponents, is_factor
from verify.checker.chaining.steps import read_step
from verify.engine.chaining.rules import Application, Bound, Rule
from verify.engine.derive.to_sympy import to_sympy
from verify.errors import InputError, Rejected
from verify.language.parser import parse_expression
from verify.language.statement import Statement
from verify.language.syntax import ONE, Node, apply

_MOST_BASES = 40
_SEVERAL = 3  # distributions; KL on one pair is left to the pair problem


def by_holder(target: Node, statement: Statement) -> Iterator[Bound]:
    others = [q for q in statement.quantities if is_factor(q, target) and q != target]
    named = (x for q in (target, *others) for x, _ in exponents(q, target))
    distributions = list(dict.fromkeys(named))
    if target.op == "KL" and len(distributions) < _SEVERAL:
        return
    for terms in islice(_bases(others, distributions, target), _MOST_BASES):
        with suppress(Rejected, InputError):
            if weights := _weights(target, terms, distributions):
                document = {"holder": target.text, "weights": weights}
                step = read_step(statement, document)
                bound = step.conclusions[0].args[1]
                if target.op == "Renyi":
                    bound = apply("/", bound, apply("-", target.args[0], ONE))
                yield Bound(bound, [Application(_rule(statement, document), {}, step)])


def _rule(statement: Statement, document: Mapping[str, Any]) -> Rule:
    return Rule("holder", lambda: statement, lambda prove: document)


def _bases(
    divergences: list[Node], distributions: list[Node], target: Node
) -> Iterator[tuple[Node, ...]]:
    """As many monomials as there are equations, with the most divergences first.

    For KL each has degree 0, so one equation follows from the others.
    """
    found = combinations([*divergences, *distributions], len(distributions) - (target.op == "KL"))
    return (terms for terms in found if not terms[0].kind)


def _weights(target: Node, terms: tuple[Node, ...], distributions: list[Node]) -> dict[str, str]:
    def column(term: Node) -> list[sympy.Expr]:
        powers = exponents(term, target)
        return [sum(to_sympy(p) for x, p in powers if x == d) for d in distributions[: len(terms)]]

    matrix = sympy.Matrix(list(map(column, terms))).T
    if sympy.simplify(matrix.det()) == 0:
        return {}
    weights = map(sympy.factor, matrix.LUsolve(sympy.Matrix(column(target))))
    found = {term: weight for term, weight in zip(terms, weights, strict=True) if weight != 0}
    return {term.text: parse_expression(str(weight)).text for term, weight in found.items()}
