"""Audit a Python function: trace it if it takes `rng`, and otherwise sample it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verify.auditing.matrix import MatrixAudit, audit_matrix
from verify.auditing.samplers.blackbox.api import audit_black_box
from verify.auditing.samplers.blackbox.result import SamplerAudit
from verify.auditing.samplers.options import Options, read_options
from verify.auditing.samplers.sampler import Sampler, read_sampler
from verify.auditing.samplers.traced import traced
from verify.channel.neighbours import neighbour_pairs
from verify.errors import InputError

_PROJECTED = "The verdict is about the projected output. What project= drops may leak more."


def audit_sampler(
    sampler: Callable[..., Any], inputs: Any, eps: Any = None, delta: Any = 0, **options: Any
) -> MatrixAudit | SamplerAudit:
    """Test that sampler(x), or sampler(x, rng), is (eps, delta)-private on the inputs."""
    subject = read_sampler(sampler, inputs, options.get("project"))
    chosen = read_options(options, len(subject.inputs))
    related, notes = _related(subject, chosen.neighbours), [_PROJECTED] * bool(subject.project)
    if not chosen.batch and (chosen.trace or (chosen.trace is None and subject.takes_rng)):
        try:
            return _audit_traced(subject, eps, delta, related, chosen, notes)
        except InputError as refusal:
            if chosen.trace or subject.needs_rng:
                raise
            notes.append(f"Sampled without rng. {str(refusal).partition('. Change it')[0]}.")
            subject = replace(subject, takes_rng=False)
    return audit_black_box(subject, eps, delta, related, chosen, notes)


def _related(sampler: Sampler, neighbours: Any) -> NDArray[np.bool_]:
    pairs = neighbour_pairs(neighbours, sampler.inputs if callable(neighbours) else sampler.labels)
    related = ~np.eye(len(sampler.inputs), dtype=bool)
    if pairs is not None:
        related[:] = False
        related[tuple(pairs.T)] = True
    return related


def _audit_traced(
    sampler: Sampler,
    eps: Any,
    delta: Any,
    related: NDArray[np.bool_],
    options: Options,
    notes: list[str],
) -> MatrixAudit:
    mechanism, found = traced(sampler)
    labels, pairs = mechanism.inputs, options.neighbours
    if callable(pairs) or not isinstance(pairs, str | None):
        pairs = [(labels[x], labels[z]) for x, z in np.argwhere(related)]
    notes = ["The matrix was traced through every branch of rng.", *found, *notes]
    return audit_matrix(
        mechanism, eps, delta, neighbours=pairs, c=options.c, prior=options.prior, notes=notes
    )
