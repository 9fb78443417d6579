"""The integral bound on an output f-divergence (Asoodeh, Diaz, Calmon; reconstructed).

For twice differentiable f, Taylor's formula with an integral remainder gives
D_f(P || Q) = integral from 1 to infinity of f''(g) E_g(P || Q) + g^-3 f''(1/g) E_g(Q || P).
Write that for KP and KQ, and contract each E_g by its own eta_g(K). As eta_g <= eta_1, the result
is never above Dobrushin's bound eta_1(K) D_f(P || Q).
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from flint import arb, fmpq

from verify.applications.balls import precise, refined
from verify.applications.rounded import Rounded, to_json
from verify.arithmetic import INF, Number
from verify.channel.alphabets import distributions_on
from verify.channel.measures.curves import Profile
from verify.channel.measures.envelope import exact_profile
from verify.channel.mechanism import Mechanism
from verify.errors import InputError
from verify.language.vocabulary import QUANTITIES
from verify.model.channels import push, row_pairs
from verify.results.displayed import Result
from verify.results.layout import labelled

MAX_WORK = 1_000_000  # inputs^2 * outputs
# f''(g) = scale * g^power, and then g^-3 f''(1/g) = scale * g^(-3 - power).
_CURVATURES = {"KL": (1, fmpq(-1)), "chi2": (2, fmpq(0)), "H2": (fmpq(1, 2), fmpq(-3, 2))}


@dataclass(frozen=True, repr=False)
class OutputBounds(Result):
    divergence: str
    truth: Rounded
    integral: Rounded
    dobrushin: Rounded

    def _values(self) -> dict[str, Rounded]:
        return {"truth": self.truth, "integral": self.integral, "dobrushin": self.dobrushin}

    def to_dict(self) -> dict[str, Any]:
        return {"divergence": self.divergence} | {k: to_json(v) for k, v in self._values().items()}

    def __repr__(self) -> str:
        return labelled(f"{self.divergence}(KP, KQ) and two upper bounds", self._values().items())


@precise
def integral_bound(divergence: str, K: Any, P: Any, Q: Any) -> OutputBounds:
    """The output's KL, chi2 or H2, beside the integral bound and Dobrushin's."""
    if not isinstance(divergence, str) or divergence not in _CURVATURES:
        raise InputError(f"The divergence {divergence!r:.40} must be one of: KL, chi2, H2.")
    rows, p, q = _read(Mechanism(K), P, Q)
    scale, power = _CURVATURES[divergence]
    eta, define = exact_profile(row_pairs(rows)), QUANTITIES[divergence].define
    sides = [(exact_profile([(p, q)]), power), (exact_profile([(q, p)]), -3 - power)]
    if any(_diverges(eta, *side) for side in sides):
        bound = arb.pos_inf()
    else:
        bound = refined(lambda: scale * sum(_integral(eta, *side) for side in sides))
    at_one = eta.line_after(fmpq(1))
    dobrushin = 0 if at_one.p == at_one.q else (at_one.p - at_one.q) * define(p, q)
    truth = Rounded.of(define(push(p, rows), push(q, rows)))
    return OutputBounds(divergence, truth, Rounded(bound, "up"), Rounded.of(dobrushin, "up"))


def _read(mechanism: Mechanism, P: Any, Q: Any) -> tuple[Any, Any, Any]:
    inputs, outputs = mechanism.shape
    if inputs * inputs * outputs > MAX_WORK:
        raise InputError(
            f"K is {inputs} by {outputs}, and inputs^2 * outputs may be at most {MAX_WORK}. "
            "Use a smaller mechanism."
        )
    first, second = distributions_on(mechanism.inputs, {"P": P, "Q": Q})
    return mechanism.rows, first.masses, second.masses


def _diverges(eta: Profile, inputs: Profile, power: fmpq) -> bool:
    """Both profiles end in constants."""
    return bool(power >= -1 and eta.knots[-1][1] * inputs.knots[-1][1] > 0)


def _integral(eta: Profile, inputs: Profile, power: fmpq) -> arb:
    """Of g^power times both profiles. Between two kinks their product is a quadratic."""
    kinks = sorted({gamma for gamma, _ in eta.knots + inputs.knots})
    total = arb(0)
    for start, end in pairwise([*kinks, INF]):
        a, b = eta.line_after(start), inputs.line_after(start)
        terms = enumerate([a.p * b.p, -a.p * b.q - a.q * b.p, a.q * b.q])
        total += sum(x * _of_power(power + degree, start, end) for degree, x in terms if x != 0)
    return total


def _of_power(power: fmpq, start: fmpq, end: Number) -> arb:
    if power == -1:
        return arb(end / start).log()
    top = 0 if end is INF else arb(end) ** arb(power + 1)
    return (top - arb(start) ** arb(power + 1)) / (power + 1)
