"""Noise added to numbers."""

import math
import random

import numpy as np

from benchmarks.planted_bugs.case import planted

COUNTS = {"inputs": [0, 1, 2], "neighbours": "adjacent"}


def two_sided_geometric(eps):
    p = -math.expm1(-eps)
    return int(np.random.geometric(p) - np.random.geometric(p))


@planted(eps=0.5, **COUNTS)
def geometric_with_the_complement(bug):
    p = math.exp(-0.5) if bug else 1 - math.exp(-0.5)
    return lambda x, rng: x + int(rng.geometric(p)) - int(rng.geometric(p))


@planted(eps=1, **COUNTS)
def zero_noise_counted_twice(bug):
    def release(x):
        while True:
            size, negative = 0, random.random() < 0.5
            while random.random() < math.exp(-1):
                size += 1
            if bug or size or not negative:
                return x - size if negative else x + size

    return release


@planted(eps=1, **COUNTS)
def noise_clipped_instead_of_the_result(bug):
    def release(x):
        noise = two_sided_geometric(1)
        return x + max(-5, min(noise, 5)) if bug else max(-5, min(x + noise, 7))

    return release


@planted(eps=1, **COUNTS)
def redraws_negative_counts(bug):
    def release(x):
        noisy = x + two_sided_geometric(1)
        while bug and noisy < 0:
            noisy = x + two_sided_geometric(1)
        return max(noisy, 0)

    return release


@planted(eps=1, inputs=[0, 5])
def empty_count_skips_the_noise(bug):
    return lambda x: 0 if bug and not x else x + two_sided_geometric(1 / 5)


@planted(eps=1, inputs=[0, 1])
def rounded_laplace_with_the_scale_as_deviation(bug):
    scale = 1 / math.sqrt(2) if bug else 1
    return lambda x: round(x + np.random.laplace(0, scale))


@planted(eps=1, inputs=[-1.0, 1.0], ideal=True)
def laplace_with_half_the_sensitivity(bug):
    return lambda x, rng: x + rng.laplace(scale=1 if bug else 2)


@planted(eps=1, inputs=[0.0, 1.0], ideal=True)
def exponential_noise_without_its_sign(bug):
    return lambda x: x + random.expovariate(1) * (1 if bug else random.choice([-1, 1]))


@planted(eps=1, inputs=[0.0, 1.0])
def laplace_released_with_all_its_bits(bug):
    def release(x):
        noisy = x + np.random.laplace()
        return noisy if bug else math.floor(noisy)

    return release


@planted(eps=1, delta=1e-3, inputs=[0.0, 1.0], ideal=True)
def gaussian_with_a_root_too_many(bug):
    sigma = math.sqrt(2 * math.log(1.25 / 1e-3))
    return lambda x: random.gauss(x, math.sqrt(sigma) if bug else sigma)


@planted(eps=1, inputs=[(1, 0), (0, 1)])
def histogram_shares_one_noise(bug):
    def release(counts):
        first = two_sided_geometric(0.5)
        second = first if bug else two_sided_geometric(0.5)
        return np.clip([counts[0] + first, counts[1] + second], -2, 3)

    return release


@planted(eps=1, inputs=[("a", "a"), ("a", "a", "b")])
def histogram_lists_only_the_keys_it_saw(bug):
    def release(records):
        keys = sorted(set(records)) if bug else ["a", "b"]
        return {key: min(max(records.count(key) + two_sided_geometric(1), 0), 4) for key in keys}

    return release
