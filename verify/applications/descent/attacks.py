"""Search a chain's losses for the pair of runs that are easiest to tell apart."""

from collections.abc import Sequence

import numpy as np
from flint import arb, fmpq

from verify.applications.descent.chains import Array, Attack, Chain
from verify.applications.descent.run import Run

_MAX_EPS = 700  # for the floats of the search; the evaluation has no such limit


def random_stop_weights(run: Run) -> list[fmpq]:
    return [fmpq(1, run.steps)] * run.steps


def last_iterate_weights(run: Run) -> list[fmpq]:
    return [fmpq(step == run.steps) for step in range(1, run.steps + 1)]


def worst_found(chain: Chain, eps: arb, weights: Sequence[fmpq]) -> arb:
    """E_gamma of the best attack found: a rigorous lower bound on the chain's true delta.

    The family of losses is closed under reflection, which covers the other direction.
    """
    gamma, chances = np.exp(min(float(eps), _MAX_EPS)), [float(weight) for weight in weights]
    kernels = chain.float_kernels
    attack = _improved(kernels, gamma, chances, _best_steady(kernels, gamma, chances))
    return chain.divergence(eps, attack, weights)


def _divergences(gamma: float, first: Array, second: Array) -> Array:
    return np.maximum(first - gamma * second, 0).sum(axis=-1)


def _best_steady(kernels: Sequence[Array], gamma: float, chances: Sequence[float]) -> Attack:
    """Try every start with every loss that is then kept to the end."""
    now = kernels[0][:2, None]  # by run, loss, start and point
    released = chances[0] * now
    for kernel, chance in zip(kernels[1:], chances[1:], strict=True):
        now = now @ kernel
        released = released + chance * now
    scores = _divergences(gamma, *released)
    loss, start = np.unravel_index(scores.argmax(), scores.shape)
    return Attack(int(start), (int(loss),) * (len(kernels) - 1))


def _improved(
    kernels: Sequence[Array], gamma: float, chances: Sequence[float], attack: Attack
) -> Attack:
    """One pass that gives each step in turn its best loss, with the others held."""
    identity = np.eye(kernels[0].shape[-1])
    onward = [chances[-1] * identity]  # from W_t to its share of the release, last step first
    for t in range(len(kernels) - 1, 1, -1):
        onward.append(chances[t - 1] * identity + kernels[t][attack.later[t - 1]] @ onward[-1])
    now, later = kernels[0][:2, attack.start], []
    released = chances[0] * now
    for kernel, chance in zip(kernels[1:], chances[1:], strict=True):
        options = released + now @ kernel @ onward.pop()
        later.append(int(_divergences(gamma, options[:, 0], options[:, 1]).argmax()))
        now = now @ kernel[later[-1]]
        released = released + chance * now
    return Attack(attack.start, tuple(later))
