"""A class of private mechanisms, and the constants by which it contracts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from flint import arb, fmpq

from verify.arithmetic import Number, above, below, exp, minimum, to_text
from verify.arithmetic.balls import ball
from verify.channel.entries import parameter, whole
from verify.engine.api import worst_case
from verify.errors import InputError
from verify.results.numbers import brief
from verify.results.worst import WorstCase

MAX_EPS = "500"
MAX_INPUTS = "1e6"


@dataclass(frozen=True)
class Privacy:
    """(eps, delta)-LDP, or (eps, c)-PML on `inputs` letters if `c` is given."""

    eps: Number
    delta: Number
    c: Number | None = None
    inputs: int = 2

    def __str__(self) -> str:
        if self.c is None:
            return f"({brief(self.eps)}, {brief(self.delta)})-LDP"
        return f"({brief(self.eps)}, {brief(self.c)})-PML on {self.inputs} inputs"

    @cached_property
    def paper(self) -> Number:
        """phi = 1 - (1 - delta)/e^eps for LDP, and Xi for PML.

        Both bound eta_TV, and eta_TV bounds the contraction of every f-divergence. So Xi holds
        for KL between any two inputs, with no floor on their masses.
        """
        a = exp(self.eps)
        if self.c is None:
            return (a - 1 + self.delta) / a
        return minimum((a - 1) / (a * (1 - self.inputs * self.c) + 1), 1)

    def worst(self, objective: str) -> WorstCase:
        """The verifier's answer, over the whole class."""
        eps = to_text(self.eps)
        if self.c is None:
            return worst_case(objective, "ldp(eps, delta)", eps=eps, delta=self.delta)
        return worst_case(objective, ["pml(eps, c)", f"inputs == {self.inputs}"], eps=eps, c=self.c)

    @cached_property
    def total_variation(self) -> WorstCase:
        return self.worst("eta_TV(K)")

    @cached_property
    def kl(self) -> WorstCase:
        return self.worst("eta_KL(K)")

    @cached_property
    def sharp(self) -> fmpq:
        """The verifier's upper bound on eta_KL, which eta_TV also bounds."""
        return min(upper_bound(self.kl), upper_bound(self.total_variation))

    @property
    def constants(self) -> tuple[arb, arb]:
        return ball(self.paper), ball(self.sharp)

    def output_kl(self, kl: arb) -> tuple[arb, arb]:
        """Bounds on one report's divergence, by the paper's constant and by the sharp one.

        A constant of 0 hides even an infinite divergence, and pure LDP caps it for all inputs.
        """
        paper, sharp = (arb(0) if x.is_zero() else x * kl for x in self.constants)
        if self.c is None and self.delta == 0:
            cap = self.worst("KL(KP, KQ)").bounds[1]
            sharp = sharp if cap is None or sharp <= ball(above(cap)) else ball(above(cap))
        return paper, sharp

    @cached_property
    def lean(self) -> fmpq:
        """The largest l for which the binary mechanism K(1|x) = (1 + l s_x)/2 is in the class.

        Here s is any vector in [-1, 1] that reaches both ends and, under PML, sums to 0. Both
        classes read only a column's largest entry, its least and its sum, and their extremal
        mechanisms have this form. So l is the largest eta_TV, taken from the witness's side.
        """
        return below(self.total_variation.bounds[0] or 0)

    @property
    def notes(self) -> tuple[str, ...]:
        if self.kl.is_closed:
            return ()
        return ("the sharp constant is the verifier's upper bound here, and no witness meets it",)


def upper_bound(coefficient: WorstCase) -> fmpq:
    upper = coefficient.bounds[1]
    return fmpq(1) if upper is None else min(above(upper), fmpq(1))


def read_privacy(eps: Any, delta: Any, c: Any, inputs: Any) -> Privacy:
    level, leak = parameter("eps", eps, "0", MAX_EPS), parameter("delta", delta, "0", "1")
    if c is None:
        return Privacy(level, leak)
    if leak != 0:
        raise InputError(f"delta = {delta} is for LDP and c = {c} for PML. Give only one of them.")
    if inputs is None:
        raise InputError(f"c = {c} asks for PML, which depends on the alphabet. Give inputs too.")
    count = whole("inputs", inputs, MAX_INPUTS, least="2")
    return Privacy(level, leak, parameter("c", c, "1e-30", f"1/{count}"), count)
