"""Bounded range (Durfee and Rogers, arXiv 1905.04273): the privacy loss spans at most r.

That is, no event has more than e^r times the likelihood ratio of another. Said of an event and its
complement, this is a shift of its log odds by at most r.
"""

from verify.privacy.definition import define_class
from verify.privacy.families import FAMILIES, PairFamily, Shift

_RANGE = "Dmax(A, B) + Dmax(B, A)"
_LOGISTIC = Shift(
    "exp(z)/(1 + exp(z))",
    "-2*log(cosh(z/2))",
    place="log(max(1 - sqrt(slope)/exp(level/2), 1e-99)/(sqrt(slope)*exp(level/2) - 1))",
)

define_class("bounded_range", ("r",), between_rows=f"{_RANGE} <= r", latex=(r"\mathrm{BR}(#1)",))
FAMILIES.append(PairFamily("bounded range", _RANGE, shift=_LOGISTIC, is_range=True))
