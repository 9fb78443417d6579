"""Each input has a set of outputs, all of one size, that are e^eps times as likely as the rest."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import combinations, product
from typing import Any

import verify
from mechanisms.arguments import count, require_room


def _favouring(
    favoured: Sequence[Sequence[bool]], a: Fraction, outputs: Iterable[Any] | None = None
) -> verify.Mechanism:
    low = 1 / (len(favoured[0]) + (a - 1) * sum(favoured[0]))
    masses = low, a * low
    return verify.Mechanism([[masses[i] for i in row] for row in favoured], outputs=outputs)


def subset_selection(k: int, eps: Any, size: int | None = None) -> verify.Mechanism:
    """Report a sorted tuple of `size` values, favouring those that hold the input.

    The default size, k / (e^eps + 1), estimates a distribution with the least variance.
    """
    k, a = count("k", k), verify.exp_below(eps)
    size = max(round(k / (a + 1)), 1) if size is None else count("size", size, 1, k - 1)
    require_room(k, math.comb(k, size))
    subsets = list(combinations(range(k), size))
    return _favouring([[x in subset for subset in subsets] for x in range(k)], a, subsets)


def hadamard_response(k: int, eps: Any) -> verify.Mechanism:
    """Report a column of Sylvester's Hadamard matrix, favouring those where row x + 1 is +1."""
    k = count("k", k, most=2047)
    columns = range(1 << k.bit_length())
    signs = [[(row & y).bit_count() % 2 == 0 for y in columns] for row in range(1, k + 1)]
    return _favouring(signs, verify.exp_below(eps))


def local_hashing(k: int, eps: Any, g: int | None = None) -> verify.Mechanism:
    """Draw a hash function into g values, and report it with randomized response on the hash.

    An output is (c, value), and the hash of x is the sum of c[i] over the set bits i of x, modulo
    g. Any two inputs collide with probability exactly 1/g. The default g = e^eps + 1 is the optimal
    one, and g = 2 is binary local hashing.
    """
    k, a = count("k", k), verify.exp_below(eps)
    g, bits = round(a) + 1 if g is None else count("g", g), (k - 1).bit_length()
    require_room(k, g ** (bits + 1))
    functions = list(product(range(g), repeat=bits))
    favoured = []
    for x in range(k):
        places = [i for i in range(bits) if x >> i & 1]
        hashes = (sum(c[i] for i in places) % g for c in functions)
        favoured.append([value == hashed for hashed in hashes for value in range(g)])
    return _favouring(favoured, a, product(functions, range(g)))
