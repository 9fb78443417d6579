"""Local information privacy: no output moves the mass of an input by more than a factor e^eps."""

from verify.privacy.definition import define_class

define_class(
    "lip",
    {"eps": "eps", "prior": "distribution"},
    condition="against_prior(max(Dmax(A, B), Dmax(B, A)), prior, K) <= eps",
    latex=(r"\mathrm{LIP}_{#2}(#1)",),
)
