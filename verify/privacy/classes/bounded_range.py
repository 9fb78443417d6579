"""Bounded range (Durfee and Rogers, arXiv 1905.04273): the privacy loss spans at most r.

The likelihood ratio of an event is then at most e^r times that of its complement. So its log odds
under one row are at most r above those under the other, and the largest p - g q on that curve is
the bound on E_g. A likelihood ratio of at most 1 occurs, so none is above e^r.
"""

from verify.privacy.definition import define_class
from verify.privacy.families import FAMILIES, PairFamily

_RANGE = "Dmax(A, B) + Dmax(B, A)"

define_class("bounded_range", ("r",), between_rows=f"{_RANGE} <= r", latex=(r"\mathrm{BR}(#1)",))
FAMILIES.append(
    PairFamily(
        "bounded range",
        _RANGE,
        ("E(order, A, B) <= max(exp(level/2) - sqrt(order), 0)^2/(exp(level) - 1)",),
        ("Dmax(A, B) <= level", "Dmax(B, A) <= level"),
        shift="exp(z)/(1 + exp(z))",
        is_range=True,
        lemma=(
            "odds-of-an-event",
            "If the privacy loss spans at most r, no event has more than e^r times the odds under "
            "one distribution that it has under the other. The tangents to that curve bound the "
            "hockey-stick divergences.",
        ),
    )
)
