"""Zero-concentrated local differential privacy (Bun and Steinke, arXiv 1605.02065)."""

from verify.privacy.definition import define_class
from verify.privacy.families import FAMILIES, PairFamily

define_class("zcdp", ("rho",), between_rows="zCDP(A, B) <= rho", latex=(r"\mathrm{zCDP}(#1)",))
# The orders above 1 are the definition, and order 1 is their limit.
FAMILIES.append(PairFamily("zCDP", "zCDP(A, B)", renyi="order*level"))
