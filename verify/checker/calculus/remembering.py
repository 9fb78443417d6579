"""Reuse a normal form on any domain that gives the same answers about signs.

All that the computation learns of its domain is the answers to `implies`. So it comes out the same
wherever those are the same, and they are asked for again each time.
"""

from functools import lru_cache
from typing import NamedTuple

from verify.checker.calculus.normal_form import GeneratorSigns, NormalForm, Unsettled, computed
from verify.language.syntax import Node

_Answers = list[tuple[Node, str, bool]]


class _Recording(NamedTuple):
    domain: GeneratorSigns
    answers: _Answers

    def implies(self, formula: Node, op: str) -> bool:
        self.answers.append((formula, op, answer := self.domain.implies(formula, op)))
        return answer


class _Run(NamedTuple):
    answers: _Answers
    formula: Node  # the result, or the formula whose sign is lacking
    is_settled: bool


def normal_form(domain: GeneratorSigns, formula: Node, variable: str | None = None) -> Node:
    """That of the formula, or of its derivative in a variable."""
    runs = _runs(formula, variable)
    for run in runs:
        if all(domain.implies(x, op) == answer for x, op, answer in run.answers):
            break
    else:
        runs.append(run := _run(_Recording(domain, []), formula, variable))
    if not run.is_settled:
        raise Unsettled(run.formula)
    return run.formula


@lru_cache(maxsize=8192)
def _runs(formula: Node, variable: str | None) -> list[_Run]:
    return []


def _run(domain: _Recording, formula: Node, variable: str | None) -> _Run:
    def job(form: NormalForm) -> Node:
        x = form.of(formula)
        return form.formula(x if variable is None else form.derivative(x, variable))

    try:
        return _Run(domain.answers, computed(job, domain), True)
    except Unsettled as error:
        return _Run(domain.answers, error.formula, False)
