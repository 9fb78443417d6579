"""No bet gains on average against a true line."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy import stats

from verify.auditing.samplers.blackbox.bet import Bet, InputClasses, Triples
from verify.auditing.samplers.blackbox.betting import Forecast, Ladder, log_payoff
from verify.auditing.samplers.blackbox.tally import Tally


def forecast(p, q):
    """Of one event, whose chances under the two inputs seem to be p and q."""
    inputs, gains, losses = np.array([[0, 0, 1, 1], [0, 1, 0, 0], [0, 0, 0, 1]])
    return Forecast(1, inputs, gains, losses, np.array([1 - p, p, 1 - q, q]), (p, q))


@pytest.mark.parametrize(("a", "delta"), [(1, 0), (3, 0), (2, 0.2)])
@pytest.mark.parametrize("guess", [(0.9, 0.01), (0.7, 0.2), (0.05, 0.001)])
def test_a_bet_never_gains_on_average_against_a_true_line(a, delta, guess):
    """The exact mean of the payoff, over all counts, at points on the line and on both sides."""
    (p, q), n, m = guess, 5, 8
    counts = list(product(range(n + 1), range(m + 1)))
    fresh = [np.array([n - i, i, m - j, j]) for i, j in counts]
    payoffs = np.exp([log_payoff(np.r_[a], np.r_[delta], forecast(p, q), f)[0] for f in fresh])

    def mean(p, q):
        first, second = np.transpose(counts)
        return stats.binom.pmf(first, n, p) * stats.binom.pmf(second, m, q) @ payoffs

    assert max(mean(min(a * q + delta, 1), q) for q in np.linspace(0, 1, 41)) <= 1 + 1e-12
    assert (mean(p, q) > 1 + 1e-6) == (p > a * q + delta)


def tally_of(rows):
    tally = Tally(len(rows))
    add(tally, rows)
    return tally


def add(tally, rows):
    for index, row in enumerate(rows):
        tally.add(index, Counter(dict(enumerate(row))), 1)


@pytest.mark.parametrize("seed", range(6))
def test_pooled_events_never_gain_whatever_the_past_suggested(seed):
    """The exact mean for one fresh draw of each input, at a line that their law just meets."""
    rng, a = np.random.default_rng(seed), 1.5
    law, past = rng.dirichlet(np.full(3, 3), 3), rng.multinomial(200, rng.dirichlet([0.3] * 3, 3))
    delta = max((p - a * q).clip(0).sum() for p, q in product(law, law))
    triples = Triples(*np.nonzero(past[:, None] > a * past + 200 * delta))
    weights, payoffs, chances = rng.integers(1, 12, len(triples.cell)), [], []
    for outputs in product(range(3), repeat=3):
        tally = tally_of(past)
        classes = InputClasses(Bet(tally, triples, weights, (10**3, 0), 0, np.ones(3)))
        add(tally, np.eye(3, dtype=int)[list(outputs)])
        payoffs.append(log_payoff(np.r_[a], np.r_[delta], classes.forecast, classes.fresh())[0])
        chances.append(law[range(3), outputs].prod())
    assert max(payoffs) > 0
    assert np.exp(payoffs) @ chances <= 1 + 1e-12


def test_a_line_is_rejected_only_after_all_stronger_ones():
    ladder = Ladder([1, 1000, 2], 0, alpha=0.01)
    ladder.play(forecast(0.9, 0.1), np.array([100, 900, 900, 100]))
    assert ladder.wealth[2] > 10
    assert ladder.rejected == 1
