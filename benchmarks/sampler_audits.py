"""False alarms and sample counts of the black-box audit: python -m benchmarks.sampler_audits

Most samplers are known matrices, so a round's draws are made at once, as one multinomial draw for
each input. The audit is the one that `verify.audit` runs, and it sees only the outputs.

The peer draws equally often for every input, puts a Clopper-Pearson interval around every cell with
alpha shared among them, and reports a leak if one cell's lower end exceeds e^eps times another's
upper end. It is granted the best fixed sample size for each leak, which no real user knows.
"""

import argparse
import math
import secrets
from collections import Counter

import numpy as np
from scipy import stats

import mechanisms
import verify
from benchmarks.planted_bugs import CASES
from verify.auditing.samplers.blackbox.rounds import DrawLimits, run
from verify.checker.audits.assurance import Assurance
from verify.checker.audits.sampled import NullHypothesis

ALPHA = 1e-6


def audit(matrix, eps, delta, alpha, budget, rng):
    def source(counts):
        for x, count in enumerate(counts):
            drawn = rng.multinomial(count, matrix[x])
            seen = np.flatnonzero(drawn)
            yield [(x, Counter(dict(zip(seen.tolist(), drawn[seen].tolist(), strict=True))))]

    claim = NullHypothesis(
        eps, delta, ~np.eye(len(matrix), dtype=bool), alpha, Assurance(eps, 1, 0.99)
    )
    return run(source, claim, DrawLimits(budget, budget))[0]


def correct_mechanisms():
    """Each meets its claim with equality, which is the hardest case for false alarms."""
    return [
        (mechanisms.randomized_response(2, 0), 0, 0),
        (mechanisms.randomized_response(3, 1), 1, 0),
        (mechanisms.randomized_response(10, 2), 2, 0),
        (mechanisms.randomized_response(4, 1, 0.1), 1, 0.1),
        (mechanisms.optimised_unary_encoding(6, 1), 1, 0),
        (mechanisms.symmetric_unary_encoding(4, 3), 3, 0),
        (mechanisms.subset_selection(6, 0.5), 0.5, 0),
        (mechanisms.hadamard_response(7, 1), 1, 0),
        (mechanisms.quaternary(1, 0.01), 1, 0.01),
        (mechanisms.erasure(4, 0.2), 0, 0.2),
    ]


def false_alarms(alpha, audits, rng, budget=200_000):
    cases = [(np.asarray(matrix), *level) for matrix, *level in correct_mechanisms()]
    games = (audit(*cases[i % len(cases)], alpha, budget, rng) for i in range(audits))
    return sum(game.is_refuted for game in games)


def false_alarms_on_code(alpha, audits, rng, budget=5000):
    """The twins of the planted bugs, whose outputs are also floats, texts and long vectors."""
    cases, seeds = list(CASES.values()), rng.integers(10**9, size=audits).tolist()
    options = {"trace": False, "alpha": alpha, "samples": budget}
    results = (cases[i % len(cases)].audit(False, seed=s, **options) for i, s in enumerate(seeds))
    return sum(result.verdict == "refuted" or result.is_dependent for result in results)


def false_alarms_on_batches(alpha, audits, rng, budget=100_000):
    """Real outputs and enough draws for every kind of cell. Many events meet the claim exactly."""
    cases = [
        (lambda x, n, rng: rng.normal(size=(n, 2)), 0, 0),
        (lambda x, n, rng: rng.laplace(x, 10, n), 0.1, 0),
        (lambda x, n, rng: rng.laplace(x, 2, (n, 2)), 1, 0),
        (lambda x, n, rng: rng.uniform(x, x + 10, n), 0, 0.1),
        (lambda x, n, rng: rng.random(n) + (x ^ (rng.random(n) < 0.25)), "log(3)", 0),
    ]
    options = {"inputs": [0, 1], "batch": True, "ideal": True, "alpha": alpha, "samples": budget}
    seeds = enumerate(rng.integers(10**9, size=audits).tolist())
    results = (verify.audit(*cases[i % len(cases)], seed=s, **options) for i, s in seeds)
    return sum(result.verdict == "refuted" or result.is_dependent for result in results)


def leaks():
    """Name, matrix and the eps that is claimed."""
    one_row = np.array(mechanisms.randomized_response(8, 1))
    one_row[5] = np.asarray(mechanisms.randomized_response(8, 1.3))[5]
    rare = np.hstack([0.999 * np.asarray(mechanisms.randomized_response(4, 1)), np.eye(4) / 1000])
    sticky = mechanisms.unary_encoding(4, 1, "1/4")
    named = [
        ("randomized response, k = 2, at 1.1", mechanisms.randomized_response(2, 1.1), 1),
        ("randomized response, k = 3, at 1.05", mechanisms.randomized_response(3, 1.05), 1),
        ("randomized response, k = 10, at 2.2", mechanisms.randomized_response(10, 2.2), 2),
        ("one input of 8 at 1.3", one_row, 1),
        ("unary encoding, k = 6, at 1.2", mechanisms.optimised_unary_encoding(6, 1.2), 1),
        ("unary encoding, k = 4, set bits kept", sticky, math.log(9)),
        ("Hadamard response, k = 7, at 1.1", mechanisms.hadamard_response(7, 1.1), 1),
        ("geometric, k = 4, at 0.4 a step", mechanisms.truncated_geometric(4, 0.4), 1),
        ("input revealed once in 1,000", rare, 1),
    ]
    return [(name, np.asarray(matrix), eps) for name, matrix, eps in named]


def clopper_pearson_power(matrix, eps, each, runs, rng):
    counts = rng.multinomial(each, matrix, size=(runs, len(matrix)))
    most, least, tail = counts.max(axis=1), counts.min(axis=1), ALPHA / (2 * matrix.size)
    lower = np.nan_to_num(stats.beta.ppf(tail, most, each - most + 1), nan=0)
    upper = np.nan_to_num(stats.beta.isf(tail, least + 1, each - least), nan=1)
    return (lower > math.exp(eps) * upper).any(axis=1).mean()


def clopper_pearson_samples(matrix, eps, power, rng, runs=400):
    low, high = 1.0, 1e7
    while high > 1.01 * low:
        middle = math.sqrt(low * high)
        finds = clopper_pearson_power(matrix, eps, round(middle), runs, rng) >= power
        low, high = (low, middle) if finds else (middle, high)
    return round(high) * len(matrix)


def our_samples(matrix, eps, runs, rng):
    games = (audit(matrix, eps, 0, ALPHA, 10**8, rng) for _ in range(runs))
    return [game.drawn if game.is_refuted else math.inf for game in games]


def print_false_alarms(audits, rng):
    print(
        "| alpha | Correct samplers | Audits | False alarms | alpha allows |\n" + "|---" * 5 + "|"
    )
    matrices, code, batches = false_alarms, false_alarms_on_code, false_alarms_on_batches
    for alpha, name, alarms, count in (
        (ALPHA, "matrices", matrices, audits // 2),
        (ALPHA, "code", code, audits // 2),
        (0.1, "matrices", matrices, audits // 5),
        (0.1, "batches", batches, audits // 10),
    ):
        found = alarms(alpha, count, rng)
        print(f"| {alpha:g} | {name} | {count} | {found} | {alpha * count:g} |", flush=True)


def print_sample_counts(runs, rng):
    print("| Leak | Found in | Our samples | Clopper-Pearson's | Share |\n|---|---|---|---|---|")
    for name, matrix, eps in leaks() if runs else ():
        stops = our_samples(matrix, eps, runs, rng)
        for power in (0.5, 0.9):
            ours = np.quantile(stops, power, method="higher")
            theirs = clopper_pearson_samples(matrix, eps, power, rng)
            share = f"{ours / theirs:.2f}{', missed' if ours > theirs / 2 else ''}"
            print(f"| {name} | {power:.0%} | {ours:,} | {theirs:,} | {share} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--audits", type=int, default=1000, help="of correct mechanisms")
    parser.add_argument("--runs", type=int, default=200, help="for each leak")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    options = parser.parse_args()
    generator = np.random.default_rng(options.seed)
    print(f"seed {options.seed}\n")
    print_false_alarms(options.audits, generator)
    print()
    print_sample_counts(options.runs, generator)
