"""The options of a sampler's audit, checked."""

import numbers
from dataclasses import dataclass, fields, replace
from typing import Any

from verify.channel.entries import whole
from verify.errors import InputError
from verify.parallel import Jobs, checked

MAX_SAMPLES = "1e10"


@dataclass(frozen=True)
class SamplerOptions:
    neighbours: Any = None
    project: Any = None
    trace: bool | None = None  # by default, wherever it can be
    ideal: bool = False  # whether float outputs stand for real numbers
    batch: bool = False  # whether sampler(x, n) returns n outputs
    alpha: float = 1e-6
    eps_tolerance: Any = 0.1  # how near the claim a supported sampler is shown to be, over eps
    delta_tolerance: Any = 0.001
    confidence: Any = 0.99
    samples: int | None = None
    seed: int = 0
    jobs: Jobs = 1
    own_entropy: bool = False  # the user's word that copies of the sampler draw independently
    c: Any = None
    prior: Any = None


def read_options(given: dict[str, Any], inputs: int) -> SamplerOptions:
    names = [field.name for field in fields(SamplerOptions)]
    for name in given.keys() - names:
        raise InputError(
            f"'{name}' is not an option for a sampler, which takes: {', '.join(names)}. Drop it."
        )
    options = replace(SamplerOptions(**given), jobs=checked(given.get("jobs", 1)))
    if not isinstance(options.alpha, numbers.Real) or not 1e-300 <= float(options.alpha) <= 0.5:
        raise InputError(f"alpha = {options.alpha!r} must be above 0 and at most 0.5. Change it.")
    if options.samples is not None:
        options = replace(options, samples=whole("samples", options.samples, MAX_SAMPLES, inputs))
    return replace(options, seed=whole("seed", options.seed, 2**128, 0))
