"""Clients that collect usage data. With statistics.py, these were written after the auditor."""

import base64
import bisect
import enum
import functools
import hashlib
import itertools
import math
import os
import random
import secrets
import struct
from collections import Counter, namedtuple

import numpy as np

from benchmarks.planted_bugs.case import planted

FLIP = 1 / (1 + math.e)


@planted(eps=1, inputs=range(3))
def byte_reduced_modulo_a_hundred(bug):
    def report(x):
        roll = os.urandom(1)[0] % 100 if bug else secrets.randbelow(100)
        return x if roll < 36 else secrets.randbelow(3)

    return report


@planted(eps=1, inputs=range(3))
def enum_drawn_from_all_but_the_first(bug):
    Browser = enum.IntEnum("Browser", "A B C", start=0)

    def report(x):
        match random.random() < 0.36:
            case True:
                return Browser(x).name
            case False:
                return random.choice(list(Browser)[bug:]).name

    return report


@planted(eps=1, inputs=range(4))
def draw_scaled_by_the_count_of_weights(bug):
    def report(x):
        sums = list(itertools.accumulate(math.e if v == x else 1 for v in range(4)))
        return bisect.bisect(sums, random.random() * (len(sums) if bug else sums[-1]))

    return report


@planted(eps=2, inputs=range(6))
def bit_mask_shifted_off_by_one(bug):
    def report(x):
        mask = functools.reduce(lambda m, _: m << 1 | (random.random() < FLIP), range(6 - bug), 0)
        return base64.b64encode(struct.pack("B", 1 << x ^ mask))

    return report


@planted(eps=2, inputs=range(50))
def rows_of_a_sketch_are_one_list(bug):
    def report(x):
        noise = [int(random.random() < FLIP) for _ in range(50)]
        second = noise if bug else [int(random.random() < FLIP) for _ in range(50)]
        return [bit ^ (i == x) for i, bit in enumerate(noise)] + second

    return report


@planted(eps=1, inputs=["a.example", "b.example", "c.example"])
def cohort_chosen_by_the_value(bug):
    Report = namedtuple("Report", "cohort bit")

    def report(site):
        cohort = hashlib.md5(site.encode()).digest()[0] % 8 if bug else random.randrange(8)
        bit = hashlib.sha256(f"{cohort}{site}".encode()).digest()[0] & 1
        return Report(cohort, bit ^ (random.random() < FLIP))

    return report


@planted(eps=1, inputs=[0, 1])
def retry_draws_the_noise_again(bug):
    def attempts(x):
        noisy = x ^ (random.random() < FLIP)
        yield noisy
        if random.random() < 1e-6:  # the first was not acknowledged
            yield x ^ (random.random() < FLIP) if bug else noisy

    return lambda x: list(attempts(x))


@planted(eps=1, inputs=range(4))
def handler_falls_back_to_the_raw_value(bug):
    table = {v: [u for u in range(4) if u != v] for v in range(4)}

    def report(x):
        if random.random() < math.e / (math.e + 3):
            return x
        try:
            return table[x][random.randint(0, 2 + bug)]
        except IndexError:
            return x

    return report


@planted(eps=1, inputs=[(0, 0, 0), (1, 0, 1), (1, 1, 1)])
def sampled_feature_is_one_that_is_set(bug):
    def report(features, rng: random.Random):
        among = [i for i, on in enumerate(features) if on or not bug] or range(3)
        i = rng.choice(among)
        return {"feature": i, "on": bool(features[i]) != (rng.random() < FLIP)}

    return report


@planted(eps=2, inputs=range(4))
def counter_keeps_the_order_of_insertion(bug):
    def report(x):
        counts = Counter({x: 1})
        for key in range(4):
            counts[key] ^= random.random() < FLIP
        return dict(counts if bug else sorted(counts.items()))

    return report


@planted(eps=2, inputs=range(300))
def flips_a_fixed_number_of_bits(bug):
    def report(x, rng):
        bits = np.zeros(300, np.uint8)
        bits[x] = 1
        flips = rng.choice(300, 81, replace=False) if bug else rng.random(300) < FLIP
        bits[flips] ^= 1
        return bits

    return report


@planted(eps=1, inputs=[0, 1])
def decorator_caches_the_coin_by_the_second(bug):
    clock = itertools.count()

    @functools.lru_cache(maxsize=1)
    def coin(second):
        return random.random() < FLIP

    return lambda x: x ^ (coin(next(clock) // 50) if bug else random.random() < FLIP)
