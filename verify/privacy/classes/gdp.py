"""Gaussian local differential privacy (Dong, Roth and Su, arXiv 1905.02383).

Any two rows are no easier to tell apart than N(mu, 1) from N(0, 1). By Blackwell's theorem they are
an image of that pair, so each of their divergences is at most the Gaussian pair's.
"""

from verify.privacy.definition import define_class
from verify.privacy.families import FAMILIES, PairFamily

_PROFILE = "Phi(level/2 - log(order)/level) - order*Phi(-level/2 - log(order)/level)"

define_class("gdp", ("mu",), between_rows="GDP(A, B) <= mu", latex=(r"\mathrm{GDP}(#1)",))
FAMILIES.append(
    PairFamily(
        "GDP",
        "GDP(A, B)",
        (f"E(order, A, B) <= {_PROFILE}", "Renyi(order, A, B) <= order*level^2/2"),
        shift="Phi(z)",
        lemma=(
            "gaussian-pair",
            "A pair with GDP <= mu is a post-processing of N(mu, 1) and N(0, 1), by Blackwell's "
            "theorem. The hockey-stick and Renyi divergences of those two are Gaussian integrals.",
        ),
    )
)
