"""Everything that a contraction inequality speaks of, drawn together."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, cast

from hypothesis import strategies as st

from verify.channel.entries import exp_below
from verify.channel.mechanism import Mechanism
from verify.model.channels import push
from verify.strategies import arguments
from verify.strategies.channels import ldp_mechanisms
from verify.strategies.parameters import deltas, gammas, log_epsilons, probabilities, sizes
from verify.strategies.vectors import Distribution, pair_across, split


@dataclass(frozen=True)
class LdpCase:
    """K is (eps, delta)-LDP, 1 <= gamma <= e^eps, and E_gamma(P || Q) is exactly t."""

    eps: Any
    delta: Fraction
    gamma: Fraction
    t: Fraction
    K: Mechanism
    P: Distribution
    Q: Distribution

    @property
    def exp_eps(self) -> Fraction:
        return exp_below(self.eps)

    @property
    def KP(self) -> Distribution:
        return cast(Distribution, push(self.P, list(self.K)))

    @property
    def KQ(self) -> Distribution:
        return cast(Distribution, push(self.Q, list(self.K)))


def ldp_cases(
    inputs: Any = None, *, eps: Any = None, delta: Any = None
) -> st.SearchStrategy[LdpCase]:
    """A mechanism with its parameters and two inputs, often split just where its rows differ."""
    return _cases(
        arguments.size("inputs", sizes() if inputs is None else inputs, 2),
        arguments.each(log_epsilons() if eps is None else eps, _checked_eps),
        arguments.number("delta", deltas() if delta is None else delta),
    )


def _checked_eps(eps: Any) -> Any:
    exp_below(eps)
    return eps


@st.composite
def _cases(draw: st.DrawFn, *settings: st.SearchStrategy[Any]) -> LdpCase:
    inputs, eps, delta = map(draw, settings)
    mechanism = draw(ldp_mechanisms(eps, delta, inputs=inputs))
    gamma, t = draw(gammas(eps)), 1 - draw(probabilities())
    first = [row[0] for row in mechanism]
    event = [x for x in range(inputs) if first[x] > min(first)]
    rest = [x for x in range(inputs) if x not in event]
    if not event or draw(st.booleans()):
        event, rest = split(draw, inputs)
    return LdpCase(eps, delta, gamma, t, mechanism, *pair_across(draw, event, rest, t, gamma))
