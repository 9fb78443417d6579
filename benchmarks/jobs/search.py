"""Refuting Corollary 3 of arXiv 2601.16845 as printed, beside SciPy's differential evolution.

`python -m benchmarks.jobs.search` counts how often each side finds a violation with finite KL.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.optimize import differential_evolution
from scipy.special import rel_entr

import verify
from benchmarks.harness import Job

CLAIM = """KL(KP, KQ) <= eps*(e^eps - 1 + 2*delta)/(e^eps + 1)*TV(P, Q)
    - eps*(e^eps - e^-eps)/(e^eps - 1)*delta
    + lam*((e^eps + delta/lam - 1)*log(e^eps + delta/lam) + (1 - e^eps + delta/lam*e^-eps)*eps)"""
GIVEN = ["ldp(eps, delta)", "lam == minp(KP)", "lam > 0"]
SETTINGS = {"free parameters": {}, "eps = 1, delta = 1/10": {"eps": 1, "delta": 0.1}}
_RUNS = 10


def by_search(fixed: dict[str, float], seed: int) -> bool:
    result = verify.check(CLAIM, GIVEN, seed=seed, **fixed)
    return result.verdict == "refuted" and result.to_dict()["left"] != "inf"


def _shortfall(x: np.ndarray, fixed: dict[str, float]) -> float:
    """The bound less KL, or a penalty outside the class. Free, delta is the least that K has."""
    rows = x[1:].reshape(4, 2)
    p, q, *matrix = rows / rows.sum(axis=1, keepdims=True)
    eps, matrix = fixed.get("eps", x[0]), np.array(matrix)
    a = np.exp(eps)
    least = np.maximum(matrix[:, None] - a * matrix, 0).sum(axis=2).max()
    if least > (delta := fixed.get("delta", least)):
        return 100 + least
    lam, tau = (p @ matrix).min(), np.abs(p - q).sum() / 2
    b = a + delta / lam
    bound = eps * (a - 1 + 2 * delta) / (a + 1) * tau - eps * (a - 1 / a) / (a - 1) * delta
    bound += lam * ((b - 1) * np.log(b) + (1 - a + delta / lam / a) * eps)
    return bound - rel_entr(p @ matrix, q @ matrix).sum()


def by_evolution(fixed: dict[str, float], seed: int) -> bool:
    """With SciPy's defaults, stopping at the first violation."""
    bounds = [(0.01, 3)] + [(1e-12, 1)] * 8
    found = differential_evolution(
        _shortfall,
        bounds,
        args=(fixed,),
        seed=seed,
        callback=lambda intermediate_result: intermediate_result.fun < -1e-9,
    )
    return bool(found.fun < -1e-9)


def jobs(rng: np.random.Generator) -> Iterator[Job]:
    for label, fixed in SETTINGS.items():
        seed = int(rng.integers(10**6))
        yield Job(
            f"Refute Corollary 3 with a finite KL, {label}",
            "differential evolution on 2×2 mechanisms, whether or not it finds one",
            partial(by_search, fixed, seed),
            partial(by_evolution, fixed, seed),
            agree=lambda ours, theirs: ours,
        )


if __name__ == "__main__":
    sides = {"verify": by_search, "differential evolution": by_evolution}
    for label, fixed in SETTINGS.items():
        for side, finds in sides.items():
            found = sum(finds(fixed, seed) for seed in range(_RUNS))
            print(f"{label}: {side} finds a violation in {found} of {_RUNS} runs", flush=True)
