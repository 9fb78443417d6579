"""The extremal mechanisms of (eps, delta)-LDP."""

from typing import Any

import verify
from mechanisms.arguments import count, probability


def bsc(p: Any = None, *, eps: Any = None, delta: Any = 0) -> verify.Mechanism:
    """Flip a bit with probability p, or with the least probability that is (eps, delta)-LDP."""
    if (p is None) == (eps is None):
        raise verify.InputError(f"bsc got p = {p} and eps = {eps}. Give exactly one of them.")
    if p is None:
        return randomized_response(2, eps, delta)
    flip = probability("p", p)
    return verify.Mechanism([[1 - flip, flip], [flip, 1 - flip]])


def z_channel(delta: Any) -> verify.Mechanism:
    """Reveal the first input with probability delta, and otherwise say nothing: (0, delta)-LDP."""
    leak = probability("delta", delta)
    return verify.Mechanism([[leak, 1 - leak], [0, 1]])


def erasure(k: int, delta: Any) -> verify.Mechanism:
    """Reveal the input with probability delta, and otherwise say "erased": (0, delta)-LDP."""
    k, leak = count("k", k), probability("delta", delta)
    rows = [[0] * x + [leak] + [0] * (k - 1 - x) + [1 - leak] for x in range(k)]
    return verify.Mechanism(rows, outputs=[*range(k), "erased"])


def randomized_response(k: int, eps: Any, delta: Any = 0) -> verify.Mechanism:
    """Report each of the k - 1 wrong values with probability (1 - delta)/(e^eps + k - 1)."""
    k = count("k", k)
    lie = (1 - probability("delta", delta)) / (verify.exp_below(eps) + k - 1)
    truth = 1 - (k - 1) * lie
    return verify.Mechanism([[lie] * x + [truth] + [lie] * (k - 1 - x) for x in range(k)])


def quaternary(eps: Any, delta: Any) -> verify.Mechanism:
    """Any two rows of an (eps, delta)-LDP mechanism are a post-processing of these two."""
    a, leak = verify.exp_below(eps), probability("delta", delta)
    lie = (1 - leak) / (1 + a)
    row = [leak, a * lie, lie, 0]
    return verify.Mechanism([row, row[::-1]])
