"""Choose the pairs and events to bet on. A poor choice costs draws, and never validity.

By the Neyman-Pearson lemma a pair's best event is the cells whose likelihood ratio passes a
threshold. One threshold serves all pairs, so that where many leak alike each draw tells on all of
them. Cross-validation chooses it, since cells that were seen once always look like a leak.

A bet grows fastest if it stakes more where the ratio is higher. So it also holds the events of the
next few thresholds, several times over, and a cell's weight is the number of events that it is in.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from verify.auditing.samplers.blackbox.bet import Bet, Triples
from verify.auditing.samplers.blackbox.learning.grid import smoother
from verify.auditing.samplers.blackbox.tally import Counts, Floats, Mask, Partition

_WORK = 12_000  # triples that are looked at closely
_FOLDS = 4
_STEPS = np.geomspace(0.003, 6, 16)
_THRESHOLDS = np.exp(np.r_[-_STEPS[10::-2], 0, _STEPS])  # of the likelihood ratio, over a
_LEVELS = len(_THRESHOLDS) + 1
_RAMP = np.array([0, 1, 3, 6, 11])  # a cell's weight, by the thresholds that it passes
_WEIGHTS = _RAMP[(np.arange(_LEVELS) - np.arange(_LEVELS - 1)[:, None]).clip(0, len(_RAMP) - 1)]


class PrivacyLine(NamedTuple):
    related: Mask
    a: float
    delta: float


def best_bet(partition: Partition, line: PrivacyLine, rng: np.random.Generator) -> Bet | None:
    cells = _repeated(partition.counts)
    counts, draws = partition.counts[:, cells], partition.draws.clip(1)
    kernel = partition.kernel
    smooth = np.asarray if kernel is None else smoother(kernel[np.ix_(cells, cells)], counts)
    triples, levels = _graded(smooth(counts), draws, line)
    if not len(levels):
        return None
    folds = [_held_out(counts, smooth(counts - f), f, draws, line) for f in _folds(counts, rng)]
    gains, losses, noise, pairs = np.mean(folds, axis=0)
    variances = _variances(counts / draws[:, None], draws, triples, levels, line.a)
    errors = np.sqrt(np.maximum(variances.sum(axis=1), noise)) + 1e-100
    scores = (gains - line.a * losses - pairs * line.delta) / errors
    scores[(gains == 0) | (_WEIGHTS[:, levels.max()] == 0)] = -np.inf
    if scores[best := scores.argmax()] == -np.inf:
        return None
    weights = _WEIGHTS[best, levels]
    first, second, cell, weights = (part[weights > 0] for part in (*triples, weights))
    chosen = Triples(first, second, cells[cell])
    scale = chosen.peaks(weights).sum() / pairs[best] if line.delta else 1
    held_out, spreads = (scale * gains[best], scale * losses[best]), variances[best] * draws
    return Bet(partition, chosen, weights, held_out, scores[best], np.sqrt(spreads))


def _repeated(counts: Counts) -> Counts:
    """The cells that came up more than once, or the most frequent of them."""
    totals, most = counts.sum(axis=0), max(_WORK // len(counts), 2 * len(counts))
    cells = np.flatnonzero(totals > 1)
    return cells if len(cells) <= most else cells[np.argpartition(-totals[cells], most)[:most]]


def _folds(counts: Counts, rng: np.random.Generator) -> Counts:
    folds = np.zeros((_FOLDS, *counts.shape), np.int64)
    folds[:, counts > 0] = rng.multinomial(counts[counts > 0], [1 / _FOLDS] * _FOLDS).T
    return folds


def _held_out(
    counts: Counts, rest: Floats, fold: Counts, draws: Counts, line: PrivacyLine
) -> Floats:
    """By threshold, for the events that the other folds choose: this fold's mean gains and losses
    on them, a floor on their variance, and the number of their pairs.
    """
    triples, levels = _graded(rest, draws * (1 - 1 / _FOLDS), line)
    first, second, cell = triples
    gains, losses = (fold[x, cell] * _FOLDS / draws[x] for x in (first, second))
    p, q = (counts[x, cell] / draws[x] for x in (first, second))
    noise = p * (1 - p) / draws[first] + line.a**2 * q * (1 - q) / draws[second]
    gained, lost, varied = (np.bincount(levels, v, _LEVELS) for v in (gains, losses, noise))
    pairs = np.bincount(triples.peaks(levels), minlength=_LEVELS)
    return np.array([_WEIGHTS @ gained, _WEIGHTS @ lost, _WEIGHTS**2 @ varied, _WEIGHTS @ pairs])


def _graded(counts: Floats, draws: NDArray[Any], line: PrivacyLine) -> tuple[Triples, Counts]:
    """Triples, with the number of thresholds that each passes."""
    first, second, cell = triples = _shortlist(counts, draws, line.related)
    p, aq = counts[first, cell] / draws[first], line.a * counts[second, cell] / draws[second]
    if line.delta:  # charge each pair's delta to the cells that use it
        pair, excess = triples.pairs, (p - aq).clip(0)
        p = p - line.delta * excess / np.bincount(pair, excess).clip(1e-100)[pair]
    prior = (1 / draws[first] + line.a / draws[second]) / 2
    levels = np.searchsorted(_THRESHOLDS, (p + prior) / (aq + prior))
    return Triples(*(part[levels > 0] for part in triples)), levels[levels > 0]


def _shortlist(counts: Floats, draws: NDArray[Any], related: Mask) -> Triples:
    """All triples if they are few, and otherwise those in which the first input stands out most."""
    first, cell = np.nonzero(counts)
    if len(first) > (most := _WORK * len(related) // np.count_nonzero(related)):
        seen, expected = counts[first, cell], draws[first] * counts.sum(axis=0)[cell] / draws.sum()
        striking = np.argpartition(np.sqrt(expected) - np.sqrt(seen), most)[:most]
        first, cell = first[striking], cell[striking]
    index, second = np.nonzero(related[first])
    return Triples(first[index], second, cell[index])


def _variances(rates: Floats, draws: Counts, triples: Triples, levels: Counts, a: float) -> Floats:
    """Of each input's mean of f, by threshold and input, were the line just met."""
    entries, *sides = triples.entries(rates.shape[1])
    chances, size = rates.ravel()[entries], len(entries)
    np.maximum.at(chances, sides[1], chances[sides[0]] / a)
    gains, losses = (np.bincount(levels * size + i, None, _LEVELS * size) for i in sides)
    f = _WEIGHTS @ (gains - a * losses).reshape(_LEVELS, size)
    inputs, starts = np.unique(entries // rates.shape[1], return_index=True)
    variances = np.zeros((len(f), len(draws)))
    means, squares = (np.add.reduceat(chances * g, starts, axis=1) for g in (f, f * f))
    variances[:, inputs] = np.maximum(squares - means**2, squares / draws[inputs])
    return variances / draws
