"""Keep the recent draws, and learn a new partition from them each time the draws have doubled."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from verify.auditing.samplers.blackbox.learning.classifier import Classifier, learn
from verify.auditing.samplers.blackbox.learning.features import Features
from verify.auditing.samplers.blackbox.tally import MAX_BYTES, Counted, Counts, Mask, size_of

_MOST_ROWS, _DRAWS_FOR_A_GRID = 400_000, 40_000
_HELD_OUT = 1 / 3  # of the recent draws, which then show how much the cells leak


def _rows(counted: Sequence[Counted]) -> tuple[Features, Counts, Counts]:
    """One row for each input and distinct output, with its input and its count."""
    features = Features([key for _, outputs in counted for key in outputs])
    inputs = np.repeat([index for index, _ in counted], [len(outputs) for _, outputs in counted])
    return features, inputs, np.array([n for _, outputs in counted for n in outputs.values()])


class Leaves:
    """The partition into a classifier's leaves. A tree counts no draws that it learned from."""

    def __init__(self, classifier: Classifier, inputs: int) -> None:
        self._classifier, self.kernel = classifier, classifier.kernel
        self.counts: Counts = np.zeros((inputs, len(classifier.splits) + 1), np.int64)
        self.draws: Counts = np.zeros(inputs, np.int64)

    def add(self, features: Features, inputs: Counts, counts: Counts) -> None:
        np.add.at(self.counts, (inputs, self._classifier.leaves(features)), counts)
        self.draws = self.counts.sum(axis=1)

    def describe(self, cells: Sequence[int]) -> list[str]:
        return list(map(self._classifier.describe, cells))


class Learner:
    def __init__(self, related: Mask, float_bits: bool) -> None:
        self.partitions: list[Leaves] = []
        self._related, self._float_bits = related, float_bits
        self.recent: deque[tuple[Counted, int]] = deque()  # with the bytes that each takes
        self._rows = self._bytes = self._learned_at = 0

    def add(self, batch: Sequence[Counted]) -> None:
        if self.partitions:
            rows = _rows(batch)
            for leaves in self.partitions:
                leaves.add(*rows)
        for counted in batch:
            self.recent.append((counted, size := size_of(list(counted[1]))))
            self._rows, self._bytes = self._rows + len(counted[1]), self._bytes + size
        while len(self.recent) > 1 and (self._rows > _MOST_ROWS or self._bytes > MAX_BYTES):
            (_, outputs), size = self.recent.popleft()
            self._rows, self._bytes = self._rows - len(outputs), self._bytes - size

    def refresh(self, drawn: int, favourite: object, rng: np.random.Generator) -> None:
        """The new tree competes with the favourite or the last one, which has counted more draws.

        A grid counts all draws, so it is cut anew only while none has been forgotten.
        """
        if drawn < 2 * self._learned_at:
            return
        features, inputs, counts = _rows([counted for counted, _ in self.recent])
        held_out, self._learned_at = rng.binomial(counts, _HELD_OUT), drawn
        trees = [leaves for leaves in self.partitions if leaves.kernel is None]
        grids = [p for p in self.partitions if p.kernel is not None and counts.sum() < drawn]
        self.partitions = grids + ([tree for tree in trees if tree is favourite] or trees[-1:])
        options = self._related, self._float_bits, drawn >= _DRAWS_FOR_A_GRID and not grids
        for classifier in learn(features, inputs, counts - held_out, *options):
            if classifier.splits:
                self.partitions.append(new := Leaves(classifier, len(self._related)))
                new.add(features, inputs, held_out if new.kernel is None else counts)
