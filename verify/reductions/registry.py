"""The reductions, most specific first. A new one is one more entry here."""

from verify.reductions.cascade import CASCADE
from verify.reductions.design import DESIGN_REDUCTIONS
from verify.reductions.fixed_mechanism import FIXED_MECHANISM
from verify.reductions.hockey_stick import HOCKEY_STICK
from verify.reductions.ratio import RATIO

REDUCTIONS = (
    FIXED_MECHANISM,
    *DESIGN_REDUCTIONS,
    CASCADE,
    HOCKEY_STICK,
    RATIO,
)
