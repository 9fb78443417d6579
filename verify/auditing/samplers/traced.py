"""A function that takes `rng`, as an exact Mechanism."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

from verify.auditing.samplers.outputs import Key, leaves, lookalike_note, shown
from verify.auditing.samplers.sampler import Sampler, read_sampler, require_outputs
from verify.auditing.samplers.tracing.rows import Untraceable, trace_rows
from verify.channel.grid import check_size
from verify.channel.mechanism import Mechanism
from verify.channel.stochastic import ROUNDING

_MOST_ROUNDING = 1e-6  # a float threshold that is further off than this is simply wrong


def trace(
    sampler: Callable[..., Any],
    inputs: Iterable[Any],
    *,
    project: Callable[[Any], Any] | None = None,
) -> Mechanism:
    """The matrix of sampler(x, rng), found by following every branch of rng."""
    return traced(read_sampler(sampler, inputs, project))[0]


def traced(sampler: Sampler) -> tuple[Mechanism, list[str]]:
    """The matrix, and notes on it. Entries that rest on float thresholds carry their rounding."""
    if not sampler.takes_rng:
        raise Untraceable(
            "The sampler cannot be traced: it has no argument named rng. Write it as "
            "sampler(x, rng), and take all its randomness from that NumPy Generator."
        )
    rows = trace_rows(sampler)
    keys = list(dict.fromkeys(key for row in rows for key in row.masses))
    require_outputs(keys)
    check_size(len(rows), len(keys), "the traced matrix")
    keys.sort(key=_place)
    matrix = [[row.masses.get(key, 0) for key in keys] for row in rows]
    rounding = max(row.rounding for row in rows)
    rounding = rounding and min(max(rounding, ROUNDING), _MOST_ROUNDING)
    mechanism = Mechanism(matrix, sampler.labels, _labels(keys), rounding=rounding)
    return mechanism, [note] if (note := lookalike_note(keys)) else []


def _place(key: Key) -> list[tuple[int, Any]]:
    """Columns go in the order of their numbers, and then of their text."""
    return [(0, x) if isinstance(x, int | float) else (1, repr(x)) for x in leaves(key)]


def _labels(keys: Sequence[Key]) -> Sequence[Hashable]:
    """The outputs' plain values if those tell them apart, and otherwise their text."""
    plain = [values[0] if len(values := leaves(key)) == 1 else tuple(values) for key in keys]
    for labels in (plain, list(map(shown, keys))):
        if all(isinstance(x, Hashable) for x in labels) and len(set(labels)) == len(keys):
            return labels
    return [f"{shown(key)} #{i}" for i, key in enumerate(keys)]
