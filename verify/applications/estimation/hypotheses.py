"""Two distributions to tell apart, and what a binary mechanism makes of them."""

from dataclasses import dataclass
from typing import Any

from flint import arb

from verify.applications.balls import refined
from verify.applications.binomial import at_least, at_most
from verify.applications.estimation.privacy import Privacy
from verify.arithmetic.balls import ball
from verify.channel.alphabets import distributions_on
from verify.errors import InputError
from verify.model.channels import dot
from verify.model.divergences import Vector

MAX_LETTERS = 100_000


@dataclass(frozen=True)
class Hypotheses:
    first: Vector
    second: Vector

    def swapped(self) -> "Hypotheses":
        return Hypotheses(self.second, self.first)

    def kl(self) -> arb:
        letters = [(p, q) for p, q in zip(self.first, self.second, strict=True) if p != 0]
        if any(q == 0 for _, q in letters):
            return arb.pos_inf()
        return refined(lambda: sum(p * ball(p / q - 1).log1p() for p, q in letters))

    def privatised(self, privacy: Privacy) -> "Hypotheses":
        """Through the binary mechanism of `Privacy.lean`, with the first output favouring `first`.

        It leans towards the likelier hypothesis. Under PML half the letters must lean each way.
        """
        gaps = [p - q for p, q in zip(self.first, self.second, strict=True)]
        signs = [1 if gap > 0 else -1 for gap in gaps]
        if privacy.c is not None:
            for rank, letter in enumerate(sorted(range(len(gaps)), key=gaps.__getitem__)):
                signs[letter] = max(-1, min(2 * rank + 1 - len(gaps), 1))
        p, q = ((1 + privacy.lean * dot(signs, side)) / 2 for side in (self.first, self.second))
        return Hypotheses((p, 1 - p), (q, 1 - q))

    def overlap(self, n: int) -> arb:
        """1 - TV between n draws, for two letters of which the first favours `first`.

        It is the least sum of the two errors of a test, and the best test counts first letters.
        """
        if self.first[0] == self.second[0]:
            return arb(1)
        first, second = (tuple(map(arb, side)) for side in (self.first, self.second))
        errors = [at_most(k, n, *first) + at_least(k + 1, n, *second) for k in self._thresholds(n)]
        return errors[0].min(errors[-1])

    def _thresholds(self, n: int) -> list[int]:
        """The largest count that favours `second`, or the two that it may be."""
        (p, not_p), (q, not_q) = self.first, self.second
        if q == 0 or not_p == 0:
            return [0 if q == 0 else n - 1]

        def crossing() -> arb:
            gain, loss = (arb(ratio - 1).log1p() for ratio in (p / q, not_q / not_p))
            return n * loss / (gain + loss)

        point = refined(crossing)
        return sorted({int(end.fmpq().floor()) for end in (point.lower(), point.upper())})


def read_hypotheses(p: Any, q: Any) -> Hypotheses:
    first, second = distributions_on(None, {"P": p, "Q": q})
    if not 2 <= len(first) <= MAX_LETTERS:
        raise InputError(
            f"P and Q have {len(first)} letters, and need from 2 to {MAX_LETTERS}. Change them."
        )
    return Hypotheses(first.masses, second.masses)
