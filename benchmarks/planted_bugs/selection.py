"""Sparse vector, noisy max and the exponential mechanism."""

import math
import random

import numpy as np

from benchmarks.planted_bugs.case import planted
from verify.testing import neighbouring_queries

CROSSED = [(1, 1, 1, 0, 0, 0), (0, 0, 0, 1, 1, 1)]


def laplace(scale):
    return random.expovariate(1 / scale) - random.expovariate(1 / scale)


@planted(eps=1, inputs=CROSSED)
def sparse_vector_never_stops(bug):
    def answer(queries):
        threshold, answers = 1 + laplace(2), []
        for query in queries:
            answers.append(query + laplace(4) >= threshold)
            if answers[-1] and not bug:
                break
        return answers

    return answer


@planted(eps=1, **neighbouring_queries(4))
def sparse_vector_without_noise_on_the_queries(bug):
    def first_above(queries, rng):
        threshold = 1 + rng.laplace(scale=2)
        for i, query in enumerate(queries):
            if query + (0 if bug else rng.laplace(scale=4)) >= threshold:
                return i
        return None

    return first_above


@planted(eps=1, inputs=[(1,) * 8, (2,) * 7 + (0,)])
def sparse_vector_without_noise_on_the_threshold(bug):
    def first_above(queries):
        threshold = 2 + (0 if bug else np.random.laplace(scale=2))
        above = np.array(queries) + np.random.laplace(scale=4, size=8) >= threshold
        return int(above.argmax()) if above.any() else -1

    return first_above


@planted(eps=1, inputs=[(1,) * 6, (2, 2, 2, 0, 0, 0)])
def sparse_vector_with_the_scales_swapped(bug):
    for_threshold, for_queries = (4, 2) if bug else (2, 4)

    def first_above(queries):
        threshold = 1 + laplace(for_threshold)
        return next((i for i, q in enumerate(queries) if q + laplace(for_queries) >= threshold), -1)

    return first_above


@planted(eps=1, **neighbouring_queries(3))
def noisy_max_with_the_scale_for_counts(bug):
    scale = 1 if bug else 2
    return lambda scores, rng: int(np.argmax(scores + rng.laplace(scale=scale, size=3)))


@planted(eps=1, inputs=[(0,) * 4, (1,) * 4])
def noisy_max_also_reports_the_count(bug):
    def select(counts):
        noisy = [count + laplace(2) for count in counts]
        best = max(range(4), key=noisy.__getitem__)
        return (best, round(noisy[best])) if bug else best

    return select


@planted(eps=1, **neighbouring_queries(4))
def exponential_mechanism_without_the_two(bug):
    def select(scores):
        weights = np.exp(np.array(scores) / (1 if bug else 2))
        return int(np.random.choice(4, p=weights / weights.sum()))

    return select


@planted(eps=1, inputs=[(0, 3, 9), (0, 2, 10), (1, 3, 9)])
def exponential_mechanism_drops_poor_candidates(bug):
    def select(scores):
        kept = [i for i in range(3) if not bug or scores[i] > max(scores) - 9]
        return random.choices(kept, [math.exp(scores[i] / 2) for i in kept])[0]

    return select


@planted(eps=1, inputs=[(2, 1, 1), (1, 2, 1), (1, 1, 1)])
def permute_and_flip_without_permuting(bug):
    def select(scores):
        order = [0, 1, 2]
        if not bug:
            random.shuffle(order)
        return next(i for i in order if random.random() < math.exp((scores[i] - max(scores)) / 2))

    return select
