"""Statistics of a few records. With telemetry.py, these were written after the auditor."""

import heapq
import math
import random
from fractions import Fraction

import numpy as np

from benchmarks.planted_bugs.case import planted

SCORES = {"inputs": [(1, -1, -1), (0, 0, 0), (-1, 1, 1)], "neighbours": "adjacent"}


@planted(eps=1, inputs=[(0, 0, 0, 0), (-1, -1, 1, 1)])
def top_two_pays_for_one(bug):
    def select(scores):
        noisy = [score + np.random.laplace(0, 2 if bug else 4) for score in scores]
        return heapq.nlargest(2, range(4), key=noisy.__getitem__)

    return select


@planted(eps=1, **SCORES)
def gumbel_noise_with_half_the_scale(bug):
    return lambda scores, rng: int(np.argmax(scores + rng.gumbel(0, 1 if bug else 2, 3)))


@planted(eps=1, inputs=[(0, 900), (1, 899)])
def softmax_floors_its_small_weights(bug):
    def select(scores, rng):
        logits = np.array(scores) / 100
        weights = np.exp(logits - logits.max())
        weights[weights < 1.24e-4 * bug] = 0
        return rng.choice(2, p=weights / weights.sum())

    return select


@planted(eps=1, delta=1e-4, inputs=[0, 1])
def threshold_for_a_new_key_set_too_low(bug):
    threshold = 1 + math.log(1 / 2e-4) - (0.5 if bug else -0.01)
    return lambda count: bool(count) and bool(count + np.random.laplace() > threshold)


@planted(eps=1, inputs=[0, 1])
def dither_is_too_narrow(bug):
    def release(x):
        level = x + (random.triangular(-4, 4) if bug else random.gauss(0, 4))
        return "low" if level < -3.5 else "high" if level > 4.5 else "middle"

    return release


@planted(eps=1, inputs=[0, 3], ideal=True)
def scale_follows_the_data(bug):
    return lambda total, rng: rng.laplace(total, 3 + bug * total / 100)


@planted(eps=1, delta=1e-5, inputs=[(3.0, 4.0), (0.0, 0.0)], ideal=True)
def gradient_clipped_by_coordinate(bug):
    def step(gradient, rng):
        g = np.array(gradient)
        g = np.clip(g, -1, 1) if bug else g / max(1, np.linalg.norm(g))
        return g + 3.75 * rng.standard_normal(2)

    return step


@planted(eps=1, inputs=[-1, 0, 1])
def duchi_sign_with_tanh_of_eps(bug):
    slope = math.tanh(1 if bug else 1 / 2)
    return lambda t: math.copysign(1 / slope, (1 + slope * t) / 2 - random.random())


@planted(eps=1, inputs=[0, 1])
def bernoulli_of_exp_with_its_parity_swapped(bug):
    def is_kept(gamma):
        k = 1
        while random.randrange(gamma.denominator * k) < gamma.numerator:
            k += 1
        return k % 2 != bug

    def respond(x):
        while True:
            y = random.getrandbits(1)
            if y == x or is_kept(Fraction(2, 5)):
                return y

    return respond


@planted(eps=1, inputs=[(0,), (1,)])
def subsampling_credited_twice(bug):
    def release(records):
        kept = [r for r in records if random.random() < (0.5 if bug else 0.25)]
        return sum(kept) + np.random.laplace(0, 0.5) > 1

    return release


@planted(eps=1, inputs=[0, 1])
def binomial_noise_has_no_pure_eps(bug):
    def release(x, rng):
        noisy = x + rng.binomial(40, 0.5)
        return int(noisy if bug else np.clip(noisy, 14, 27))

    return release


@planted(eps=1, inputs=[0, 1])
def negative_zero_survives_the_rounding(bug):
    def release(x):
        noise = np.random.geometric(1 - 1 / math.e, 2) @ [1, -1]
        value = float(np.clip(x + noise, -3, 3))
        return value if value or not bug else math.copysign(0, noise)

    return release
