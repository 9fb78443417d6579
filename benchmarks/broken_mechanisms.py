"""Draws needed to refute broken mechanisms: python -m benchmarks.broken_mechanisms

The first seven are the broken ones in the benchmark of Bichsel, Steffen, Bogunovic and Vechev,
"DP-Sniper" (IEEE S&P 2021, not opened for this), at a claim of eps = 0.1. The variants of sparse
vector are numbered as by Lyu, Su and Li (arXiv 1603.01699). The auditor was not tuned on the last
three. Each is audited as a black box with ideal=True, so that the leak found is in the algorithm
and not in the bits of a float.
"""

import argparse
import sys
import time

import numpy as np

import verify
from verify.testing import neighbouring_queries

EPS, THRESHOLD, BUDGET = 0.1, 1, 5_000_000


def noisy(queries, n, rng, scale):
    return queries + rng.laplace(scale=scale, size=(n, len(queries)))


def until_the_first(above, answers):
    """For each row, False up to the first query that is above, and then its answer."""
    stops = np.where(above.any(axis=1), above.argmax(axis=1), above.shape[1]).tolist()
    return [
        [False] * stop + row[stop : stop + 1]
        for stop, row in zip(stops, answers.tolist(), strict=True)
    ]


def sparse_vector_3(queries, n, rng):
    """Releases the noisy answer that passed the threshold."""
    answers = noisy(queries, n, rng, 2 / EPS)
    return until_the_first(answers >= noisy([THRESHOLD], n, rng, 2 / EPS), answers)


def sparse_vector_4(queries, n, rng):
    """Adds too little noise to the queries."""
    above = noisy(queries, n, rng, 4 / (3 * EPS)) >= noisy([THRESHOLD], n, rng, 4 / EPS)
    return until_the_first(above, above)


def sparse_vector_5(queries, n, rng):
    """Adds no noise to the queries, and never stops."""
    return queries >= noisy([THRESHOLD], n, rng, 2 / EPS)


def sparse_vector_6(queries, n, rng):
    """Never stops."""
    return noisy(queries, n, rng, 2 / EPS) >= noisy([THRESHOLD], n, rng, 2 / EPS)


def largest_with_laplace_noise(counts, n, rng):
    return noisy(counts, n, rng, 2 / EPS).max(axis=1)


def largest_with_exponential_noise(counts, n, rng):
    return (counts + rng.exponential(2 / EPS, (n, len(counts)))).max(axis=1)


def histogram_with_scale_eps(counts, n, rng):
    return noisy(counts, n, rng, EPS)


def gaussian_noise_for_a_pure_claim(counts, n, rng):
    return rng.normal(counts, 1.2 / EPS, (n, len(counts)))


def three_counts_with_noise_for_two(counts, n, rng):
    return noisy(counts, n, rng, 2 / EPS)


def winner_with_its_count_and_a_nonce(counts, n, rng):
    answers = noisy(counts, n, rng, 2 / EPS)
    return np.c_[answers.argmax(axis=1), answers.max(axis=1), rng.random(n)]


# Each with a pair of inputs on which it leaks, and how many of the answers neighbours may change.
MECHANISMS = [
    (sparse_vector_3, [(1,) * 10, (2,) * 5 + (0,) * 5], "all"),
    (sparse_vector_4, [(1,) * 10, (2,) * 5 + (0,) * 5], "all"),
    (sparse_vector_5, [(1,) * 5 + (0,) * 5, (0,) * 5 + (1,) * 5], "all"),
    (sparse_vector_6, [(1,) * 5 + (0,) * 5, (0,) * 5 + (1,) * 5], "all"),
    (largest_with_laplace_noise, [(0,) * 5, (1,) * 5], "all"),
    (largest_with_exponential_noise, [(0,) * 5, (1,) * 5], "all"),
    (histogram_with_scale_eps, [(1,) * 5, (2,) + (1,) * 4], "one"),
    (gaussian_noise_for_a_pure_claim, [(0,), (1,)], "one"),
    (three_counts_with_noise_for_two, [(0,) * 3, (1,) * 3], "all"),
    (winner_with_its_count_and_a_nonce, [(0,) * 5, (1,) * 5], "all"),
]


def draws_to_refute(sampler, inputs, seed):
    result = verify.audit(sampler, EPS, batch=True, ideal=True, samples=BUDGET, seed=seed, **inputs)
    return result.samples if result.verdict == "refuted" else None


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", help="default: all the mechanisms")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0, help="of the first run")
    parser.add_argument("--patterns", action="store_true", help="try all the usual neighbours")
    given, missed = parser.parse_args(), 0
    print(
        "| Mechanism | Refuted | Median draws | Most draws | Seconds a run |\n" + "|---" * 5 + "|"
    )
    for sampler, pair, changed in MECHANISMS:
        if given.names and sampler.__name__ not in given.names:
            continue
        inputs = neighbouring_queries(len(pair[0]), changed) if given.patterns else {"inputs": pair}
        start = time.process_time()
        draws = [draws_to_refute(sampler, inputs, given.seed + i) for i in range(given.runs)]
        seconds, found = (time.process_time() - start) / given.runs, sorted(filter(None, draws))
        counts = f"{found[len(found) // 2]:,} | {found[-1]:,}" if found else "|"
        refuted = f"{len(found)} of {given.runs}"
        print(f"| {sampler.__name__} | {refuted} | {counts} | {seconds:.1f} |", flush=True)
        missed += given.runs - len(found)
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
