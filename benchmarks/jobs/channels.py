"""Measures of one large mechanism. Our time includes checking the matrix, and certifying."""

import math
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
from scipy.linalg import circulant
from scipy.optimize import minimize_scalar
from scipy.spatial.distance import cdist, pdist

from benchmarks.harness import Job
from verify import Mechanism

EPS, DELTA = 1.0, 1e-3


def delta_by_cdist(matrix: np.ndarray, eps: float) -> float:
    """E_gamma(p || q) = (|p - gamma q|_1 + 1 - gamma) / 2."""
    gamma = math.exp(eps)
    return (cdist(matrix, gamma * matrix, "cityblock").max() + 1 - gamma) / 2


def delta_without_cancellation(matrix: np.ndarray, eps: float) -> float:
    """At a large eps, cdist loses the digits of delta. So it only picks the pairs to sum."""
    gamma = math.exp(eps)
    leading = np.argsort(cdist(matrix, gamma * matrix, "cityblock"), axis=None)[-100:]
    first, second = np.divmod(leading, len(matrix))
    return np.maximum(matrix[first] - gamma * matrix[second], 0).sum(axis=1).max()


def pure_eps_by_libqif(matrix: np.ndarray) -> float:
    import qif

    return qif.measure.d_privacy.smallest_epsilon(matrix, qif.metric.discrete(qif.uint))


def kl_by_search(matrix: np.ndarray) -> float:
    def loss(beta: float, p: np.ndarray, q: np.ndarray) -> float:
        return -beta * (1 - beta) * np.sum((p - q) ** 2 / (beta * p + (1 - beta) * q))

    pairs = ((p, q) for i, p in enumerate(matrix) for q in matrix[:i])
    search = partial(minimize_scalar, loss, bounds=(0, 1), method="bounded")
    return max(-search(args=pair).fun for pair in pairs)


def delta_by_fractions(rows: list[list[Fraction]], gamma: int) -> Fraction:
    scaled = [[gamma * x for x in row] for row in rows]
    return max(sum(x - y for x, y in zip(p, q, strict=True) if x > y) for p in rows for q in scaled)


def measured(matrix: np.ndarray, method: str, argument: object) -> float:
    return float(getattr(Mechanism(matrix), method)(argument))


def all_pairs_jobs(name: str, matrix: np.ndarray) -> Iterator[Job]:
    ours, one_pass = partial(measured, matrix), partial(delta_by_cdist, matrix, EPS)
    yield Job(f"δ(ε), {name}", "scipy cdist", partial(ours, "delta", EPS), one_pass)
    yield Job(
        f"η_TV, {name}",
        "scipy pdist",
        partial(ours, "contraction", "TV"),
        lambda: pdist(matrix, "cityblock").max() / 2,
    )
    yield Job(
        f"ε(δ), {name}",
        "one cdist pass",
        partial(ours, "epsilon", DELTA),
        one_pass,
        lambda eps, _: math.isclose(delta_without_cancellation(matrix, eps), DELTA, rel_tol=1e-6),
    )


def float_jobs(rng: np.random.Generator) -> Iterator[Job]:
    def random(inputs: int, outputs: int) -> np.ndarray:
        return rng.dirichlet(np.ones(outputs), inputs)

    for n in (1024, 2048):
        yield from all_pairs_jobs(f"{n}×{n}", random(n, n))
        tied = np.ascontiguousarray(circulant(random(1, n)[0]))
        yield from all_pairs_jobs(f"circulant {n}×{n}", tied)
        yield from all_pairs_jobs(f"circulant {n}×{n}, rows shuffled", rng.permutation(tied))
    for inputs, outputs in ((4096, 64), (256, 16384)):
        yield from all_pairs_jobs(f"{inputs}×{outputs}", random(inputs, outputs))
    square, small = random(1024, 1024), random(256, 256)
    ours, theirs = partial(measured, square, "epsilon", 0), partial(pure_eps_by_libqif, square)
    yield Job("Pure ε, 1024×1024", "libqif", ours, theirs)
    ours, theirs = partial(measured, small, "contraction", "KL"), partial(kl_by_search, small)
    yield Job("η_KL, 256×256", "a scalar search on every pair", ours, theirs)


def threaded_jobs(rng: np.random.Generator) -> Iterator[Job]:
    """Only the pass over all pairs of rows uses a second thread."""
    for n in (1024, 2048):
        yield from all_pairs_jobs(f"{n}×{n}", rng.dirichlet(np.ones(n), n))
    tied = rng.permutation(circulant(rng.dirichlet(np.ones(1024))))
    yield from all_pairs_jobs("circulant 1024×1024, rows shuffled", tied)


def exact_job(rng: np.random.Generator) -> Job:
    weights = rng.integers(1, 1000, (128, 128)).tolist()
    rows = [[Fraction(w, sum(row)) for w in row] for row in weights]
    return Job(
        "Exact δ(ε), rational 128×128",
        "Fraction loops",
        lambda: Fraction(Mechanism(rows).delta("log(2)").upper),
        partial(delta_by_fractions, rows, 2),
        lambda ours, theirs: ours == theirs,
    )


def file_jobs(rng: np.random.Generator, folder: Path) -> Iterator[Job]:
    large, small = folder / "large.csv", folder / "small.csv"
    np.savetxt(large, rng.dirichlet(np.ones(1024), 1024), delimiter=",")
    np.savetxt(small, rng.dirichlet(np.ones(8), 8), delimiter=",")
    yield Job(
        "Read and check a 1024×1024 CSV file",
        "numpy.loadtxt, which checks nothing",
        lambda: np.asarray(Mechanism.load(large))[-1],
        lambda: np.loadtxt(large, delimiter=",")[-1],
    )
    yield Job(
        "`verify audit` on an 8×8 file, in all",
        "importing scipy's cdist",
        partial(python, "-m", "verify", "audit", str(small), "--eps", "50"),
        partial(python, "-c", "import scipy.spatial.distance"),
    )


def python(*words: str) -> int:
    return subprocess.run([sys.executable, *words], capture_output=True, check=True).returncode


def jobs(rng: np.random.Generator) -> Iterator[Job]:
    yield from float_jobs(rng)
    yield exact_job(rng)
    with tempfile.TemporaryDirectory() as folder:
        yield from file_jobs(rng, Path(folder))
