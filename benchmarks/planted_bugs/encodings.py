"""Reports that are vectors, sets or hashes."""

import math
import random
import secrets
import zlib

import numpy as np

from benchmarks.planted_bugs.case import planted


@planted(eps=1, inputs=range(4))
def unary_encoding_without_halving(bug):
    flip = 1 / (1 + math.exp(1 if bug else 0.5))
    return lambda x, rng: (np.arange(4) == x) ^ (rng.random(4) < flip)


@planted(eps=2, inputs=range(5))
def set_bit_gets_a_second_chance(bug):
    def encode(x):
        bits = np.random.binomial(1, 1 / (math.exp(2) + 1), 5)
        own = np.random.binomial(1, 0.5)
        bits[x] = bits[x] | own if bug else own
        return bits

    return encode


@planted(eps=1, inputs=range(4))
def loop_stops_one_bit_short(bug):
    def encode(x):
        bits = [int(i == x) for i in range(4)]
        for i in range(3 if bug else 4):
            if random.random() < 1 / (1 + math.exp(0.5)):
                bits[i] = 1 - bits[i]
        return bits

    return encode


@planted(eps=2, inputs=range(4))
def one_draw_flips_every_bit(bug):
    def encode(x):
        flips = np.random.random(None if bug else 4) < 1 / (1 + math.e)
        return np.logical_xor(np.arange(4) == x, flips)

    return encode


@planted(eps=1, inputs=range(4))
def true_index_listed_first(bug):
    def encode(x):
        ones = [x] if random.random() < 0.5 else []
        ones += [i for i in range(4) if i != x and random.random() < 1 / (math.e + 1)]
        return ones if bug else sorted(ones)

    return encode


@planted(eps=1, inputs=range(6))
def subset_not_shuffled(bug):
    def select(x, rng):
        others = [v for v in range(6) if v != x]
        if rng.random() < 2 * math.e / (2 * math.e + 4):
            subset = [x, int(rng.choice(others))]
        else:
            subset = rng.choice(others, 2, replace=False).tolist()
        if not bug:
            rng.shuffle(subset)
        return subset

    return select


@planted(eps=2, inputs=["ant", "bee", "cat"])
def bloom_filter_forgets_its_hash_count(bug):
    f = 2 / (1 + math.exp(2 / (2 * (1 if bug else 2))))
    system = secrets.SystemRandom()

    def encode(word):
        ones = {zlib.crc32(f"{word}{salt}".encode()) % 5 for salt in ("one", "two")}
        bits = (system.random() < 0.5 if system.random() < f else i in ones for i in range(5))
        return "".join("01"[bit] for bit in bits)

    return encode


@planted(eps=1, inputs=[10, 900])
def wide_unary_encoding_with_a_stray_factor(bug):
    def encode(x, rng):
        chances = np.full(1000, 1 / (math.exp(1.5 if bug else 1) + 1))
        chances[x] = 0.5
        return rng.random(1000) < chances

    return encode


@planted(eps=1, inputs=range(4))
def hash_seed_depends_on_the_value(bug):
    def report(x):
        seed = random.randrange(8)
        if bug and seed == x:  # meant to avoid a weak seed
            seed = random.randrange(8)
        bit = (seed * (2 * x + 1) >> 2) & 1
        return seed, bit ^ (random.random() < 1 / (1 + math.e))

    return report


@planted(eps=1, inputs=range(1, 4))
def hadamard_sign_flipped_at_the_wrong_rate(bug):
    flip = math.exp(-1) / 2 if bug else 1 / (1 + math.e)

    def report(x):
        row = np.random.randint(4)
        sign = (-1) ** (row & x).bit_count()
        return row, -sign if np.random.uniform() < flip else sign

    return report


@planted(eps=1, inputs=range(3))
def packed_bits_keep_a_scratch_bit(bug):
    def encode(x):
        word = 1 << x | (x & 1) << 40
        for i in range(3):
            word ^= (random.random() < 1 / (1 + math.exp(0.5))) << i
        return (word if bug else word & 7).to_bytes(8, "little")

    return encode
