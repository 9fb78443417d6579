"""Real runs must agree with the traced law, in what they give and in how often they give it.

By Chernoff's bound, a count of k in n draws of chance p has n KL(k/n, p) above t with probability
at most 2 e^-t. So a sampler that does follow its traced law is turned away less than once in 10^9.
"""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from verify.arithmetic import INF, rational
from verify.auditing.samplers.laws.factored import Factors
from verify.auditing.samplers.laws.finite import TracedRow
from verify.auditing.samplers.laws.real_law import Density, Kind, RealLaw
from verify.auditing.samplers.outputs import key_of, shown
from verify.auditing.samplers.sampler import Sampler
from verify.auditing.samplers.tracing.marginals import Marginals
from verify.auditing.samplers.tracing.real_runs import real_runs
from verify.auditing.samplers.tracing.refusal import Untraceable

_CALLS, _ROUNDS = 4096, 64
_SECONDS = 0.2  # of processor time, after which a slow sampler gets no further round
_BINS, _QUANTILES = 8, 3000
_SURPRISE = 40.0  # t, which leaves room for 10^8 counts


def real_outputs(sampler: Sampler, read: Callable[[Any], Any]) -> list[list[Any]]:
    """For each input, drawn in rounds over them all."""
    inputs, start = len(sampler.inputs), time.process_time()
    batch = math.ceil(_CALLS / _ROUNDS / inputs)
    found: list[list[Any]] = [[] for _ in range(inputs)]
    with real_runs(sampler) as outputs:
        for done in range(math.ceil(_CALLS / batch / inputs)):
            for index, row in enumerate(found):
                row += outputs(index, batch, read)
            if done and time.process_time() - start > _SECONDS:
                break
    return found


def require_frequencies(
    counts: Mapping[Any, int], masses: Mapping[Any, Any], name: Callable[[Any], str]
) -> None:
    draws = sum(counts.values())
    likely = (key for key, mass in masses.items() if key not in counts and mass * draws > 1)
    for key in (*counts, *likely):
        count, mass = counts.get(key, 0), float(masses.get(key, 0))
        if not mass or draws * _divergence(count / draws, mass) > _SURPRISE:
            raise Untraceable(
                f"real runs gave {name(key)} in {count} of {draws} calls, where its branches "
                f"have probability {mass:.3g}"
            )


def _divergence(share: float, chance: float) -> float:
    sides = ((share, chance), (1 - share, 1 - chance))
    return sum(a * math.log(a / max(b, 1e-300)) for a, b in sides if a)


def require_rows(sampler: Sampler, rows: Sequence[TracedRow]) -> None:
    for keys, row in zip(real_outputs(sampler, key_of), rows, strict=True):
        require_frequencies(Counter(keys), row.masses, lambda key: f"{shown(key):.60}")


def require_factors(sampler: Sampler, factors: Factors, marginals: Marginals) -> None:
    """The scalars that have one law are counted together, over all positions and inputs."""
    choices: Counter[Hashable] = Counter()
    pairs = []
    for index, outputs in enumerate(real_outputs(sampler, marginals.described)):
        for layout, numbers in outputs:
            choices[choice := factors.choice(layout, numbers)] += 1
            if choice in factors.laws:
                pairs.append(factors.laws[choice][index] << 32 | numbers)
    require_frequencies(choices, factors.weights, lambda _: "an output of one kind")
    counts: dict[int, dict[Any, int]] = defaultdict(dict)
    for pair, count in zip(*np.unique(np.concatenate(pairs), return_counts=True), strict=True):
        [key] = marginals.laws[pair & 0xFFFFFFFF].masses
        counts[pair >> 32][key] = int(count)
    for law, seen in counts.items():
        require_frequencies(
            seen, marginals.laws[law].masses, lambda key: f"an entry {shown(key):.60}"
        )


def require_densities(sampler: Sampler, law: RealLaw, marginals: Marginals) -> None:
    """Each real number is counted in the bin of its own quantile, among the outputs of its kind."""
    bins: Counter[int] = Counter()
    for index, outputs in enumerate(real_outputs(sampler, marginals.described)):
        row, counts = law.rows[index], Counter[Any]()
        for layout, numbers in outputs:
            keys = [next(iter(marginals.laws[number].masses)) for number in numbers]
            counts[kind := _kind_of(layout, keys, row, marginals)] += 1
            if kind and bins.total() < _QUANTILES * (index + 1) / len(law.rows):
                reals = (key for key, own in zip(keys, kind[1], strict=True) if key != own)
                bins.update(map(_bin, map(marginals.values.get, reals), row[kind].densities))
        masses = {k: float(p.mass) * math.prod(map(_mass, p.densities)) for k, p in row.items()}
        require_frequencies(counts, masses, lambda _: "an output of one kind")
    shares = dict.fromkeys(range(_BINS), 1 / _BINS)
    require_frequencies(bins, shares, lambda _: "one range of floats")


def _kind_of(layout: Any, keys: list[Any], row: Mapping[Kind, Any], marginals: Marginals) -> Any:
    """The one with the most discrete parts, since a real number seldom equals one of those."""

    def fits(key: Any, own: Any) -> bool:
        return key == own or type(marginals.values[key]) is own

    kinds = (kind for kind in row if kind[0] == layout and all(map(fits, keys, kind[1])))
    return min(kinds, key=lambda kind: len(row[kind].densities), default=None)


def _mass(density: Density, end: Any = INF) -> float:
    return sum(float(p.mass(p.low, min(p.high, end))) for p in density if p.low < end)


def _bin(value: Any, density: Density) -> int:
    return min(int(_BINS * _mass(density, rational(value)) / _mass(density)), _BINS - 1)
