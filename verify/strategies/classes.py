"""Mechanisms of any class, from its definition alone.

A drawn matrix is moved towards a constant mechanism, by bisection, until the checker admits it. So
most examples lie just inside the boundary of the class.
"""

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from flint import fmpq
from hypothesis import strategies as st

from verify.arithmetic import rational
from verify.arithmetic.bisection import bisected
from verify.channel.mechanism import Mechanism
from verify.checker.witness import admit
from verify.engine.settings import as_hypotheses, as_settings
from verify.errors import InputError, Rejected
from verify.language.reader import read_objective
from verify.language.statement import Statement
from verify.language.syntax import K
from verify.model.channels import mix
from verify.model.divergences import Matrix
from verify.model.instance import Instance
from verify.solvers.completion import completed
from verify.strategies import arguments
from verify.strategies.channels import DrawnMechanism
from verify.strategies.parameters import sizes
from verify.strategies.vectors import distributions

_BISECTIONS = 10
_HALVINGS = 80  # for a class so strict that only a tiny part of the matrix fits


def mechanisms(
    given: Iterable[str] | str, *, inputs: Any = None, outputs: Any = None, **values: Any
) -> st.SearchStrategy[Mechanism]:
    """Mechanisms K that meet the hypotheses, such as "rdp(2, 1/2)". Keywords fix their names."""
    hypotheses = as_hypotheses(given)
    statement = read_objective("eta_TV(K)", hypotheses, as_settings(values, hypotheses))
    free = [name for name in statement.parameters if name not in statement.integers]
    free += statement.mentions - statement.objects.keys() - {K.text}
    if free:
        raise InputError(f"'{free[0]}' has no value. Write a number for it, or pass {free[0]}=...")

    def size(which: str, chosen: Any) -> st.SearchStrategy[int]:
        fixed = statement.definitions.get(which)
        return arguments.size(which, int(fixed.value) if fixed else chosen or sizes(), 2)

    return _mechanisms(statement, size("inputs", inputs), size("outputs", outputs))


@st.composite
def _mechanisms(draw: st.DrawFn, statement: Statement, *shape: st.SearchStrategy[int]) -> Mechanism:
    inputs, outputs = map(draw, shape)
    rows = [tuple(map(rational, draw(distributions(outputs)))) for _ in range(inputs)]
    anchor = [sum(column) / inputs for column in zip(*rows, strict=True)]

    def at(weight: fmpq) -> Matrix:
        return [mix(weight, row, anchor) for row in rows]

    @lru_cache
    def fits(weight: fmpq) -> bool:
        found = Instance({K.text: at(weight)}, {"inputs": fmpq(inputs), "outputs": fmpq(outputs)})
        with suppress(Rejected):
            return bool(admit(statement, completed(statement, found)))
        return False

    if not fits(fmpq(0)):
        raise InputError(
            f"A constant mechanism with {inputs} inputs and {outputs} outputs does not meet "
            f"{'; '.join(statement.given)}. Give a class that holds it, or other sizes."
        )
    low = next(filter(fits, (fmpq(1, 2**k) for k in range(_HALVINGS))), fmpq(0))
    return DrawnMechanism(at(bisected(fits, low, min(2 * low, fmpq(1)), _BISECTIONS)[0]))
