"""The reductions, most specific first. A new one is one more entry here."""

from verify.reductions.cascade import CASCADE
from verify.reductions.coefficients import COEFFICIENT
from verify.reductions.column_totals import COLUMN_TOTALS, INFORMATION
from verify.reductions.design import DESIGN_REDUCTIONS
from verify.reductions.f_divergence import F_DIVERGENCE
from verify.reductions.fixed_divergence import FIXED_DIVERGENCE
from verify.reductions.fixed_mechanism import FIXED_MECHANISM
from verify.reductions.hockey_stick import HOCKEY_STICK
from verify.reductions.input_divergence import INPUT_DIVERGENCE
from verify.reductions.ratio import RATIO
from verify.reductions.smooth_limits import under_smooth_limits

_WITH_LIMITS = (
    FIXED_MECHANISM,
    CASCADE,
    HOCKEY_STICK,
    FIXED_DIVERGENCE,
    F_DIVERGENCE,
    INPUT_DIVERGENCE,
)
REDUCTIONS = (
    *map(under_smooth_limits, _WITH_LIMITS),
    FIXED_MECHANISM,
    *DESIGN_REDUCTIONS,
    CASCADE,
    HOCKEY_STICK,
    RATIO,
    FIXED_DIVERGENCE,
    F_DIVERGENCE,
    INPUT_DIVERGENCE,
    COEFFICIENT,
    COLUMN_TOTALS,
    INFORMATION,
)
