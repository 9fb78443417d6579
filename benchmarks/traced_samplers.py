"""Times of exact audits of Python functions: python -m benchmarks.traced_samplers

Each is the processor time of a first audit, in a process of its own, with its report written out.
The claim is 0.1% below the true eps, so it must be refuted, and the same audit must then give a
reference value that was computed in another way.

DiPApprox (Bhusal, Chadha, Sistla and Viswanathan, arXiv 2509.08804) was not run here. Its times are
stated ones, for all binary inputs on a machine of this kind.
"""

import itertools
import math
import random
import sys
import time
from functools import partial

import numpy as np
from scipy import integrate, stats

import verify
from benchmarks.harness import duration, in_a_child

TARGET = 20


def binary(size):
    return list(itertools.product((0, 1), repeat=size))


def sparse_vector(noise, queries):
    threshold = noise(0, 4)
    for i, query in enumerate(queries):
        if query + noise(0, 8) >= threshold:
            return i
    return None


def gaussian_sparse_vector(queries):
    return sparse_vector(random.gauss, queries)


def laplace_sparse_vector(queries):
    return sparse_vector(np.random.laplace, queries)


def noisy_max(counts):
    return np.argmax([count + random.gauss(0, 4) for count in counts])


def by_quadrature(law, inputs):
    """The eps of sparse vector."""

    def density(queries, stop, t):
        below = law.cdf(t, queries, 8)
        return law.pdf(t, 0, 4) * below[:stop].prod() * (1 - below[stop : stop + 1]).prod()

    def chance(queries, stop):
        return integrate.quad(partial(density, queries, stop), -200, 200, points=(0, 1))[0]

    logs = np.log([[chance(x, stop) for stop in range(len(x) + 1)] for x in inputs])
    return np.ptp(logs, axis=0).max()


def unary_with_arrays(x):
    return np.random.random(1000) < np.where(np.arange(1000) == x, 0.5, 0.25)


def unary_with_a_loop(x):
    return [int(random.random() < (0.5 if i == x else 0.25)) for i in range(1000)]


def bloom(x):
    ones = x % 64, 64 + (x + x // 64) % 64
    return [int(i in ones) for i in range(128)]


def rappor_with_arrays(x, rng):
    kept = np.where(rng.random(128) < 0.5, rng.integers(2, size=128), bloom(x))
    return rng.random(128) < np.where(kept == 1, 0.75, 0.5)


def rappor_with_a_loop(x):
    report = []
    for bit in bloom(x):
        if random.random() < 0.5:
            bit = random.randrange(2)
        report.append(int(random.random() < (0.75 if bit else 0.5)))
    return report


def sketch_row(x, rng):
    row, signs = int(rng.integers(4)), -np.ones(1024, int)
    signs[x * (2 * row + 1) % 1024] = 1
    return row, signs * rng.choice([1, -1], 1024, p=[0.75, 0.25])


def jobs():
    """A name, the sampler, its inputs, its eps, and DiPApprox's seconds."""
    laplace, far = by_quadrature(stats.laplace, binary(3)), [(0,) * 24 + (1,), (1,) * 24 + (0,)]
    long, rappor = by_quadrature(stats.norm, far), 2 * math.log(77 / 45)
    return [
        ("Gaussian sparse vector, 5 queries", gaussian_sparse_vector, binary(5), 0.441930, 37),
        ("Gaussian noisy max of 4", noisy_max, binary(4), 0.515163, 139),
        ("Laplace sparse vector, 3 queries", laplace_sparse_vector, binary(3), laplace, 31),
        ("Gaussian sparse vector, 25 queries", gaussian_sparse_vector, far, long, None),
        ("Unary encoding, 1,000 bits, arrays", unary_with_arrays, range(1000), math.log(3), None),
        ("Unary encoding, 1,000 bits, a loop", unary_with_a_loop, range(1000), math.log(3), None),
        ("RAPPOR, 128 bits, two stages, arrays", rappor_with_arrays, range(1000), rappor, None),
        ("RAPPOR, 128 bits, two stages, a loop", rappor_with_a_loop, range(1000), rappor, None),
        ("Sketch row, 1,024 bits, 4 hashes", sketch_row, range(1000), math.log(9), None),
    ]


def seconds_to_refute(sampler, inputs, eps):
    start = time.process_time()
    result = verify.audit(sampler, inputs=inputs, eps=eps / 1.001)
    is_right = repr(result).startswith("refuted") and abs(float(result.epsilon) - eps) < 1e-6
    is_right &= result.profile() is not None and 0 < result.delta.lower <= result.delta.upper
    return time.process_time() - start if is_right else math.nan


def main():
    print("| Sampler | Inputs | ε | Time | DiPApprox, stated | Ratio |\n" + "|---" * 6 + "|")
    is_wrong = False
    for name, sampler, inputs, eps, stated in jobs():
        seconds = in_a_child(partial(seconds_to_refute, sampler, inputs, eps))
        is_wrong |= math.isnan(seconds)
        missed = ", missed" if stated and stated < TARGET * seconds else ""
        peer = f"{stated} s | {stated / seconds:.0f}×{missed}" if stated else "|"
        print(
            f"| {name} | {len(inputs):,} | {eps:.6f} | {duration(seconds)} | {peer} |", flush=True
        )
    return int(is_wrong)


if __name__ == "__main__":
    sys.exit(main())
