"""Renyi local differential privacy (Mironov, Renyi Differential Privacy, arXiv 1702.07476)."""

from verify.privacy.definition import define_class

define_class(
    "rdp",
    ("alpha", "rho"),
    between_rows="Renyi(alpha, A, B) <= rho",
    latex=(r"\mathrm{RDP}(#1, #2)",),
)
