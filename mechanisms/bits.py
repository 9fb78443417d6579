"""Encode the input as bits, and randomise each bit by itself. An output is a tuple of bits."""

import hashlib
from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from typing import Any

import verify
from mechanisms.arguments import count, exp_of_share, probability, require_room

MAX_BITS = 16


def _noisy_bits(codes: Sequence[int], bits: int, p: Fraction, q: Fraction) -> verify.Mechanism:
    """A set bit of the input's code comes out as 1 with probability p, and a clear one with q."""
    require_room(len(codes), 2**bits)
    rows = []
    for code in codes:
        ones, zeros = code.bit_count(), bits - code.bit_count()
        kept = [p**i * (1 - p) ** (ones - i) for i in range(ones + 1)]
        added = [q**j * (1 - q) ** (zeros - j) for j in range(zeros + 1)]
        mass = [[first * second for second in added] for first in kept]
        rows.append([mass[(y & code).bit_count()][(y & ~code).bit_count()] for y in range(2**bits)])
    return verify.Mechanism(rows, outputs=product((0, 1), repeat=bits))


def unary_encoding(k: int, p: Any, q: Any) -> verify.Mechanism:
    """Bit x is 1 with probability p, and each other with q: e^eps = p (1 - q) / (q (1 - p))."""
    k = count("k", k, most=MAX_BITS)
    codes = [1 << (k - 1 - x) for x in range(k)]
    return _noisy_bits(codes, k, probability("p", p), probability("q", q))


def symmetric_unary_encoding(k: int, eps: Any) -> verify.Mechanism:
    """Flip each bit of the one-hot code with probability 1 / (e^(eps/2) + 1)."""
    flip = 1 / (exp_of_share(eps, Fraction(1, 2)) + 1)
    return unary_encoding(k, 1 - flip, flip)


def optimised_unary_encoding(k: int, eps: Any) -> verify.Mechanism:
    """p = 1/2 and q = 1 / (e^eps + 1), which estimate a rare value with the least variance."""
    return unary_encoding(k, Fraction(1, 2), 1 / (verify.exp_below(eps) + 1))


def rappor(
    k: int, eps: Any = None, *, f: Any = None, bits: int = 8, hashes: int = 2
) -> verify.Mechanism:
    """One-time RAPPOR: a Bloom filter, each bit replaced by a fair coin with probability f.

    It is eps-LDP for eps = 2 hashes log((2 - f) / f), and tightly so if two inputs set disjoint
    bits. Give either eps or f. Each input sets `hashes` distinct bits, chosen by SHA-256.
    """
    if (eps is None) == (f is None):
        raise verify.InputError(f"rappor got eps = {eps} and f = {f}. Give exactly one of them.")
    bits = count("bits", bits, most=MAX_BITS)
    hashes = count("hashes", hashes, 1, bits)
    if f is None:
        f = 2 / (exp_of_share(eps, Fraction(1, 2 * hashes)) + 1)
    flip = probability("f", f) / 2
    codes = [_bloom_filter(x, bits, hashes) for x in range(count("k", k))]
    return _noisy_bits(codes, bits, 1 - flip, flip)


def _bloom_filter(x: int, bits: int, hashes: int) -> int:
    order = sorted(range(bits), key=lambda bit: hashlib.sha256(f"{x},{bit}".encode()).digest())
    return sum(1 << bit for bit in order[:hashes])
