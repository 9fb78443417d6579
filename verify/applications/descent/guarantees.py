"""Privacy by contraction (Asoodeh, Diaz, Calmon, arXiv 2012.11035; reconstructed).

Let two data sets differ in record i. The iterates agree in law before step i. Step i adds noise
to means that are close, so by joint convexity E_gamma <= theta(sensitivity_i) after it. Every
later step is one kernel for both runs: a Gaussian one on means of bounded spread, and then a
projection. It multiplies E_gamma by at most theta(spread_t). No step needs a convex loss, other
than through `Run.spread`.
"""

from typing import NamedTuple

from flint import arb

from verify.applications.balls import at_least_once, refined
from verify.applications.descent.run import Run, Stretch
from verify.applications.gaussian import one_minus_theta, theta
from verify.arithmetic.balls import ball


class _Contraction(NamedTuple):
    """A factor c and 1 - c, each to full relative accuracy."""

    kept: arb
    lost: arb

    def series(self, terms: int) -> arb:
        """1 + c + ... + c^(terms - 1)."""
        return arb(terms) if terms < 2 else at_least_once(self.lost, terms) / self.lost


def _leak(run: Run, eps: arb, block: Stretch) -> arb:
    r = run.sensitivity(block)
    return refined(lambda: theta(eps, r))


def _contraction(run: Run, eps: arb, block: Stretch) -> _Contraction:
    r = run.spread(block)
    kept = refined(lambda: theta(eps, r))
    return _Contraction(
        kept, 1 - kept if kept < 0.999 else refined(lambda: one_minus_theta(eps, r))
    )


def last_iterate(run: Run, eps: arb, record: int) -> arb:
    """delta for one record when W_n is released: its leak, times every later contraction."""
    delta = _leak(run, eps, run.block(record, record))
    for block in run.blocks_from(record + 1):
        delta *= _contraction(run, eps, block).kept ** block.length
    return delta


def last_iterate_for_all(run: Run, eps: arb) -> arb:
    """The largest of those over the records. In a block, the last record is the worst."""
    worst, later = arb(0), arb(1)
    for block in reversed(run.blocks):
        worst = worst.max(_leak(run, eps, block) * later)
        later *= _contraction(run, eps, block).kept ** block.length
    return worst


def random_stop(run: Run, eps: arb) -> arb:
    """delta for all records when W_T is released, with T uniform on 1..n and blind to the data.

    By joint convexity E_gamma is at most its mean over T, which is leak_i A_i / n for
    A_i = 1 + c_(i+1) A_(i+1) and A_n = 1. In a block c is constant, so A is monotone there and
    largest at one end.
    """
    worst, later = arb(0), arb(0)  # later: c A at the first step after the block
    for block in reversed(run.blocks):
        c = _contraction(run, eps, block)
        at_start = c.series(block.length) + c.kept ** (block.length - 1) * later
        worst = worst.max(_leak(run, eps, block) * at_start.max(1 + later))
        later = c.kept * at_start
    return worst / run.steps


def closed_form(run: Run, eps: arb) -> arb:
    """The paper's form for constant schedules, leak / (n (1 - c)): the series summed to infinity.

    It is never below `random_stop`, which stands in for it under other schedules.
    """
    if not run.is_constant:
        return random_stop(run, eps)
    (block,) = run.blocks
    return _leak(run, eps, block) / (run.steps * _contraction(run, eps, block).lost)


def excess_risk(run: Run, dimension: int) -> arb:
    """E F(W_T) - min F, for convex losses drawn independently with mean F, if eta_t never grows.

    Let d_t = E |W_t - w*|^2 <= D^2. A projection expands no distance, so a step gives
    E F(W_(t-1)) - F(w*) <= (d_(t-1) - d_t)/(2 eta_t) + eta_t (L^2 + dimension sigma_t^2)/2.
    Sum that over steps 2..n and one imagined noiseless step of size eta_n <= eta_1. The first
    terms telescope to at most D^2/(2 eta_n). For eta_t = D/(L sqrt t) the mean is at most the
    paper's 3 L D/(2 sqrt n) + dimension/(2n) sum eta_t sigma_t^2. It is also at most L D.
    """
    lipschitz, diameter = ball(run.lipschitz), ball(run.diameter)
    moves = sum(
        block.length * block.largest_step * (lipschitz**2 + dimension * block.largest_sigma**2)
        for block in run.blocks
    )
    mean = (diameter**2 / run.blocks[-1].least_step + moves) / (2 * run.steps)
    return mean.min(lipschitz * diameter)
