"""Gaussian local differential privacy (Dong, Roth and Su, arXiv 1905.02383).

Any two rows are no easier to tell apart than N(mu, 1) from N(0, 1). By Blackwell's theorem they are
an image of that pair, so each of their divergences is at most the Gaussian pair's.
"""

from flint import fmpq_mpoly, fmpq_mpoly_ctx

from verify.privacy.definition import define_class
from verify.privacy.families import FAMILIES, PairFamily, Shift

_NORMAL = Shift("Phi(z)", "-z^2/2", place="-level/2 - log(slope)/level")
_LEMMA = (
    "gaussian-pair",
    "By Blackwell's theorem, a pair with GDP <= mu is a post-processing of two standard normal "
    "laws that are mu apart. Processing raises no divergence.",
)


def renyi_of(shift: Shift) -> str:
    """The Renyi divergence of the densities f(z + level) and f(z), by completing the square.

    Its integrand is e^c f(z + order*level). If c is free of z, the integral is e^c.
    """
    ring = fmpq_mpoly_ctx.get(("z", "order", "level"))
    (z, order, level), log_f = ring.gens(), fmpq_mpoly(shift.log_density, ring)
    first, tilted = (log_f.compose(z + x, order, level) for x in (level, order * level))
    c = order * first + (1 - order) * log_f - tilted
    assert not c.derivative("z"), "the integrand is a multiple of a density"
    return str(c / (order - 1))


define_class("gdp", ("mu",), between_rows="GDP(A, B) <= mu", latex=(r"\mathrm{GDP}(#1)",))
FAMILIES.append(PairFamily("GDP", "GDP(A, B)", renyi_of(_NORMAL), _NORMAL, renyi_lemmas=(_LEMMA,)))
