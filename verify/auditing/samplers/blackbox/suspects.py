"""Choose the pair and the event to bet on. A poor choice costs samples, and never validity."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import numpy as np

from verify.auditing.samplers.blackbox.tally import Counts, Floats, Mask, Tally
from verify.auditing.samplers.blackbox.views import Parts, View, Whole

_WORK = 60_000  # pairs times outputs that a round looks at closely
_MOST_SUSPECTS = 12
_OFFSETS = np.array([-0.3, -0.1, -0.03, 0, 0.03, 0.1, 0.3, 0.6, 1, 1.5, 2, 3, 5])


@dataclass(frozen=True, eq=False)
class Suspect:
    """An event, as cells of a view, that the first input may give too much more than the second."""

    first: int
    second: int
    view: View
    cells: Mask
    held_out: tuple[float, float]  # hits of each input so far, counted as `_best_events` says
    rate: float  # of the first input's hits, kept below 1
    score: float  # standard errors by which it seems to break the line

    @property
    def identity(self) -> Hashable:
        """Equal for suspects of different rounds that are one event."""
        return self.first, self.second, self.view, np.flatnonzero(self.cells).tobytes()

    def hits(self, tally: Tally) -> Counts:
        """In all draws so far. Cells that were unknown when it was chosen are outside it."""
        counts = self.view.counts(tally, [self.first, self.second])
        return counts[:, : len(self.cells)] @ self.cells


def ranked(tally: Tally, parts: Parts, related: Mask, a: float, delta: float) -> list[Suspect]:
    """Suspects, the most striking first."""
    found = list(_best_events(tally, Whole(), _shortlist(tally, related, a), a, delta))
    for pair, view in parts.views(tally, related):
        found += _best_events(tally, view, np.array([pair]), a, delta)
    return sorted(found, key=lambda suspect: -suspect.score)


def _shortlist(tally: Tally, related: Mask, a: float) -> Counts:
    """All pairs if they are few, and otherwise those with the most striking single outputs."""
    most = max(_WORK // len(tally.columns), 4)
    if np.count_nonzero(related) <= most:
        return np.argwhere(related)
    counts, draws = tally.counts, tally.draws[:, None]
    rates, inputs = counts / draws, np.arange(len(counts))
    lows, highs = (counts - 2 * np.sqrt(counts)) / draws, (counts + 2 + 2 * np.sqrt(counts)) / draws
    telling = (lows - a * rates.mean(axis=0) / 2).argmax(axis=1)  # one output for each input
    gaps = lows[inputs, telling][:, None] - a * highs[:, telling].T
    order = np.argsort(np.where(related, -gaps, np.inf), axis=None)[:most]
    return np.column_stack(np.unravel_index(order, related.shape))


def _best_events(
    tally: Tally, view: View, pairs: Counts, a: float, delta: float
) -> Iterator[Suspect]:
    """Events are the cells whose likelihood ratio passes a threshold.

    A draw counts as a hit if its cell would pass without that draw. Otherwise outputs that were
    seen once would always look like a leak.
    """
    first, second = (view.counts(tally, side) for side in pairs.T)
    n, m = (tally.draws[side, None] for side in pairs.T)
    thresholds = np.unique(np.r_[np.log(a) + _OFFSETS, np.log(a) * np.arange(4) / 4].clip(0.01))

    def level(x: Counts, y: Counts) -> Counts:
        prior = 1 / np.minimum(n, m)
        ratio = (x.clip(0) / n + prior) / (y.clip(0) / m + prior)
        return np.searchsorted(np.exp(thresholds), ratio)

    hits = _above(level(first - 1, second), first, len(thresholds))
    misses = _above(level(first, second - 1), second, len(thresholds))
    scores = _scores(hits, n, misses, m, a, delta)
    levels = level(first, second)
    for i in np.argsort(-scores.max(axis=1))[:_MOST_SUSPECTS]:
        j, (x, z) = scores[i].argmax(), pairs[i].tolist()
        held_out, rate = (hits[i, j], misses[i, j]), hits[i, j] / (n[i, 0] + 1)
        yield Suspect(x, z, view, levels[i] > j, held_out, rate, scores[i, j])


def _above(levels: Counts, counts: Counts, size: int) -> Floats:
    """For each row and each j < size, the sum of the counts whose level is above j."""
    places = levels + (size + 1) * np.arange(len(levels))[:, None]
    sums = np.bincount(places.ravel(), counts.ravel(), (size + 1) * len(levels))
    return sums.reshape(-1, size + 1)[:, :0:-1].cumsum(axis=1, dtype=float)[:, ::-1]


def _scores(hits: Floats, n: Counts, misses: Floats, m: Counts, a: float, delta: float) -> Floats:
    """The excess over the line in standard errors, taken near the line. Empty events come last."""
    p, q = hits / n, misses / m
    pooled = ((hits - n * delta).clip(0) + misses + 0.5) / (a * n + m + 1)
    p0, q0 = np.minimum(a * pooled + delta, (hits + 0.5) / (n + 1)), pooled
    error = np.sqrt(p0 * (1 - p0) / n + a * a * q0 * (1 - q0) / m)
    return np.where(hits > 0, (p - a * q - delta) / error, -np.inf)
