"""Optimal composition of unlike guarantees, from the text of the question to both bounds.

Our time includes the attaining mechanisms and their check. dp-accounting gives one estimate from
above, on its default grid, and ours must be at most that and within 0.1% of it.
"""

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from itertools import count

import numpy as np

import verify
from benchmarks.harness import Job

Guarantees = Sequence[tuple[float, float]]
_CALLS = count()  # each call has names of its own, so that no formula has been read before


def worst(objective: str, guarantees: Guarantees) -> float:
    names = [f"M{next(_CALLS)}" for _ in guarantees]
    given = [f"ldp({e}, {d}, of={name})" for (e, d), name in zip(guarantees, names, strict=True)]
    return float(verify.worst_case(objective.format(f"joint({', '.join(names)})"), given))


def by_dp_accounting(method: str, at: float, guarantees: Guarantees) -> float:
    from dp_accounting.pld import common, privacy_loss_distribution

    parameters = (common.DifferentialPrivacyParameters(*guarantee) for guarantee in guarantees)
    losses = map(privacy_loss_distribution.from_privacy_parameters, parameters)
    return float(getattr(reduce(lambda total, loss: total.compose(loss), losses), method)(at))


def is_as_tight(ours: float, theirs: float) -> bool:
    return theirs * (1 - 1e-3) <= ours <= theirs * (1 + 1e-9)


def jobs(rng: np.random.Generator) -> Iterator[Job]:
    for uses in (10, 20):
        guarantees = [(round(eps, 6), 1e-7) for eps in rng.uniform(0.1, 1.5, uses).tolist()]
        total = round(0.6 * sum(eps for eps, _ in guarantees), 2)
        for name, objective, method, at in [
            ("δ(ε)", f"eta(exp({total}), {{}})", "get_delta_for_epsilon", total),
            ("ε(δ)", "between_rows(Dmax(A, B, 1e-2), {})", "get_epsilon_for_delta", 1e-2),
        ]:
            sides = (
                partial(worst, objective, guarantees),
                partial(by_dp_accounting, method, at, guarantees),
            )
            yield Job(f"{name}, {uses} unlike guarantees", "dp-accounting", *sides, is_as_tight)
