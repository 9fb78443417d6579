"""The best mechanism of a class, for inputs whose distributions are known."""

from verify.reductions.reduction import Reduction

DESIGN_REDUCTIONS: tuple[Reduction, ...] = ()
