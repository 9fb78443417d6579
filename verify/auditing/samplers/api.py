"""Audit a Python function: trace it if that can be done, and otherwise sample it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verify.auditing.samplers.blackbox.independence import remembers
from verify.auditing.samplers.options import SamplerOptions, read_options
from verify.auditing.samplers.sampler import Sampler, read_sampler, with_either_rng
from verify.auditing.samplers.tracing.refusal import Untraceable
from verify.channel.grid import is_sequence
from verify.channel.neighbours import neighbour_pairs
from verify.errors import InputError

_PROJECTED = "The verdict is about the projected output. What project= drops may leak more."


def audit_sampler(
    sampler: Callable[..., Any], inputs: Any, eps: Any = None, delta: Any = 0, **options: Any
) -> Any:
    """Test that sampler(x), or sampler(x, rng), is (eps, delta)-private on the inputs."""
    subject = read_sampler(sampler, inputs, options.get("project"))
    chosen = read_options(options, len(subject.inputs))
    related = _related(subject, chosen.neighbours)
    return with_either_rng(subject, lambda typed: _audit(typed, eps, delta, related, chosen))


def _related(sampler: Sampler, neighbours: Any) -> NDArray[np.bool_]:
    if sampler.is_labelled_by_text and not callable(neighbours):
        neighbours = _between_texts(neighbours)
    pairs = neighbour_pairs(neighbours, sampler.inputs if callable(neighbours) else sampler.labels)
    related = ~np.eye(len(sampler.inputs), dtype=bool)
    if pairs is not None:
        related[:] = False
        related[tuple(pairs.T)] = True
    return related


def _between_texts(neighbours: Any) -> Any:
    """The relation for inputs that are labelled by their text, as 1 and 1.0 or dicts are."""
    if isinstance(neighbours, str) and neighbours == "hamming":
        raise InputError(
            "neighbours = 'hamming' needs inputs that are distinct sequences, and not dicts, sets "
            "or values as equal as 1 and 1.0. Give a function of two inputs instead."
        )
    if not is_sequence(neighbours) and not isinstance(neighbours, set):
        return neighbours
    return [list(map(repr, pair)) if is_sequence(pair) else pair for pair in neighbours]


def _audit(
    sampler: Sampler, eps: Any, delta: Any, related: NDArray[np.bool_], options: SamplerOptions
) -> Any:
    notes = [_PROJECTED] * bool(sampler.project)
    if options.trace is False or options.batch:
        has_memory = remembers(sampler, options.batch)
    else:
        from verify.auditing.samplers.traced import audit_traced
        from verify.auditing.samplers.tracing.guards import stateless

        try:
            with stateless(sampler):  # only the first calls show a memory
                has_memory = not options.trace and remembers(sampler, False)
            if not has_memory:
                return audit_traced(sampler, eps, delta, related, options, notes)
        except Untraceable as refusal:
            if options.trace:
                raise
            notes.append(f"It was sampled, as it cannot be traced: {refusal.reason}.")
    from verify.auditing.samplers.blackbox.api import audit_black_box

    return audit_black_box(sampler, eps, delta, related, options, notes, has_memory)
