"""Fit a candidate to a statement: its fixed objects, its alphabet sizes, and nothing more."""

from dataclasses import replace
from typing import Any

from flint import fmpq

from verify.language.statement import Statement
from verify.model.divergences import Matrix
from verify.model.instance import Instance

_MAX_PADDED_OUTPUTS = 10_000


def completed(statement: Statement, instance: Instance) -> Instance:
    """The instance with the objects that the statement fixes or needs, and only those."""
    scope = statement.scope(instance.parameters)
    sizes = {s: int(scope(node)) for s in ("inputs", "outputs") if (node := statement.size(s))}
    fixed = {which: getattr(scope.instance, which) for which in statement.objects}
    instance = _widened(instance, sizes.get("inputs", 2))
    counts = instance.multiplicities
    uniform = (fmpq(1, sum(counts)),) * len(counts)
    matrix = instance.K or ((fmpq(1, 2), fmpq(1, 2)),) * len(counts)
    stages = instance.stages
    if (outputs := sizes.get("outputs", 0)) <= _MAX_PADDED_OUTPUTS:
        matrix = _split_last_output(matrix, outputs)
        stages = (*stages[:-1], *(_split_last_output(stage, outputs) for stage in stages[-1:]))
    p, q = instance.P or uniform, instance.Q or uniform
    instance = Instance(instance.parameters, matrix, p, q, instance.counts, stages)
    needs_k = "outputs" in sizes or (sizes and not statement.mentions)
    unused = {"K", "P", "Q"} - statement.mentions - ({"K"} if needs_k else set())
    if statement.lists_inputs or not any(
        getattr(instance, which) for which in {"K", "P", "Q"} - unused
    ):
        instance = instance.expanded()
    changes: dict[str, Any] = dict.fromkeys(unused) | fixed
    return replace(instance, **changes)


def _widened(instance: Instance, inputs: int) -> Instance:
    """Add massless copies of the last input, until there are enough."""
    counts = tuple(instance.multiplicities)
    if not counts:
        return replace(instance, counts=(inputs - 1, 1))
    if (missing := inputs - sum(counts)) <= 0:
        return instance

    def longer(rows: Matrix | None) -> Matrix | None:
        return rows and (*rows, rows[-1])

    p, q = (masses and (*masses, fmpq(0)) for masses in (instance.P, instance.Q))
    stages = (*filter(None, map(longer, instance.stages[:1])), *instance.stages[1:])
    return Instance(instance.parameters, longer(instance.K), p, q, (*counts, missing), stages)


def _split_last_output(matrix: Matrix, outputs: int) -> Matrix:
    parts = max(outputs - len(matrix[0]), 0) + 1
    return tuple((*row[:-1], *[row[-1] / parts] * parts) for row in matrix)
