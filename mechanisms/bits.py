"""Encode the input as bits, and randomise each bit by itself. An output is a tuple of bits."""

import hashlib
import itertools
from fractions import Fraction
from typing import Any

import numpy as np

import verify
from mechanisms.arguments import count, exp_of_share, probability

MAX_COHORTS = 1024
MAX_CODES = 1 << 26  # inputs times bits times cohorts


def _noisy_bits(codes: Any, p: Fraction, q: Fraction) -> verify.Mechanism:
    """A set bit of the input's code comes out as 1 with probability p, and a clear one with q."""
    bit = verify.Mechanism([[1 - q, q], [1 - p, p]])
    return verify.Mechanism.independent([bit] * codes.shape[1], codes)


def unary_encoding(k: int, p: Any, q: Any) -> verify.Mechanism:
    """Bit x is 1 with probability p, and each other with q: e^eps = p (1 - q) / (q (1 - p))."""
    return _noisy_bits(np.eye(count("k", k), dtype=bool), probability("p", p), probability("q", q))


def symmetric_unary_encoding(k: int, eps: Any) -> verify.Mechanism:
    """Flip each bit of the one-hot code with probability 1 / (e^(eps/2) + 1)."""
    flip = 1 / (exp_of_share(eps, Fraction(1, 2)) + 1)
    return unary_encoding(k, 1 - flip, flip)


def optimised_unary_encoding(k: int, eps: Any) -> verify.Mechanism:
    """p = 1/2 and q = 1 / (e^eps + 1), which estimate a rare value with the least variance."""
    return unary_encoding(k, Fraction(1, 2), 1 / (verify.exp_below(eps) + 1))


def rappor(
    k: int,
    eps: Any = None,
    *,
    f: Any = None,
    bits: int = 8,
    hashes: int = 2,
    p: Any = 0,
    q: Any = 1,
    cohorts: int = 1,
) -> verify.Mechanism:
    """One report of RAPPOR: a Bloom filter, each bit replaced by a fair coin with probability f.

    That permanent stage is eps-LDP for eps = 2 hashes log((2 - f) / f), and tightly so if two
    inputs set disjoint bits. Give either eps or f. The instantaneous stage then reports a set bit
    as 1 with probability q, and a clear one with p. Each input sets `hashes` distinct bits, chosen
    by SHA-256. With several cohorts, each has its own hashes, and an output is (cohort, bits).
    """
    if (eps is None) == (f is None):
        raise verify.InputError(f"rappor got eps = {eps} and f = {f}. Give exactly one of them.")
    hashes = count("hashes", hashes, 1, bits := count("bits", bits))
    if f is None:
        f = 2 / (exp_of_share(eps, Fraction(1, 2 * hashes)) + 1)
    flip, p, q = probability("f", f) / 2, probability("p", p), probability("q", q)
    levels = q + flip * (p - q), p + flip * (q - p)
    filters = _bloom_filters(count("k", k), bits, hashes, count("cohorts", cohorts, 1, MAX_COHORTS))
    each = [_noisy_bits(codes, *levels) for codes in filters]
    return each[0] if cohorts == 1 else verify.Mechanism.public_choice(each)


def count_mean_sketch(k: int, eps: Any, bits: int = 1024, hashes: int = 1) -> verify.Mechanism:
    """Draw one of `hashes` hash functions, and report it with the hash in symmetric unary encoding.

    An output is (the function's number, bits).
    """
    flip = 1 / (exp_of_share(eps, Fraction(1, 2)) + 1)
    functions = count("hashes", hashes, 1, MAX_COHORTS)
    filters = _bloom_filters(count("k", k), count("bits", bits), 1, functions)
    return verify.Mechanism.public_choice([_noisy_bits(x, 1 - flip, flip) for x in filters])


def _bloom_filters(k: int, bits: int, hashes: int, cohorts: int) -> Any:
    if cohorts * k * bits > MAX_CODES:
        raise verify.InputError(
            f"There are {k} inputs, {bits} bits and {cohorts} choices of hash functions, and the "
            f"limit on their product is {MAX_CODES:,}. Use fewer of one."
        )
    filters = np.zeros((cohorts, k, bits), bool)
    for cohort, own in enumerate(filters):
        chosen = [_hashed(f"{cohort},{x}" if cohort else f"{x}", bits, hashes) for x in range(k)]
        np.put_along_axis(own, np.array(chosen), True, axis=1)
    return filters


def _hashed(key: str, bits: int, hashes: int) -> list[int]:
    """Up to 16 bits are ranked by their hashes. Among more, bits are drawn until enough differ."""

    def digest(number: int) -> bytes:
        return hashlib.sha256(f"{key},{number}".encode()).digest()

    if bits <= 16 or 2 * hashes > bits:
        return sorted(range(bits), key=digest)[:hashes]
    found: set[int] = set()
    draws = itertools.count()
    while len(found) < hashes:
        found.add(int.from_bytes(digest(next(draws))) % bits)
    return list(found)
