"""The public function for noisy gradient descent."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

from flint import arb

from verify.applications.arguments import LARGEST, MAX_EPS, positive, target_delta
from verify.applications.balls import precise
from verify.applications.descent import guarantees, renyi
from verify.applications.descent.result import DescentPrivacy
from verify.applications.descent.run import Run
from verify.applications.descent.schedules import PowerLaw, read_exponent, read_schedule
from verify.applications.inverse import least_eps, least_sigma
from verify.applications.rounded import Rounded, nonnegative_below, probability_above
from verify.arithmetic import Number, rational
from verify.arithmetic.balls import ball
from verify.channel.entries import parameter, whole
from verify.errors import InputError

MAX_STEPS = "1e15"
MAX_ATTACKED_STEPS = 200
_ATTACK_POINTS = 33

Bound: TypeAlias = Callable[[Run, arb], arb]


@precise
def sgd(
    *,
    steps: Any,
    lipschitz: Any,
    diameter: Any,
    step_size: Any,
    sigma: Any = None,
    eps: Any = None,
    delta: Any = None,
    smoothness: Any = None,
    step_decay: Any = 0,
    sigma_growth: Any = 0,
    record: Any = None,
    dimension: Any = None,
    attack: bool = False,
) -> DescentPrivacy:
    """The privacy of one pass of projected noisy SGD. Give two of sigma, eps and delta.

    Step t has size step_size / t^step_decay, and adds noise of deviation sigma * t^sigma_growth
    to the gradient. `step_size` and `sigma` may also list one value for each step.
    """
    unknown = _unknown(sigma=sigma, epsilon=eps, delta=delta)
    count = whole("steps", steps, MAX_STEPS)
    growth, decay = (
        read_exponent("sigma_growth", sigma_growth),
        read_exponent("step_decay", step_decay),
    )
    run = Run(
        count,
        positive("lipschitz", lipschitz),
        positive("diameter", diameter),
        read_schedule("step_size", step_size, -decay, count),
        read_schedule("sigma", 1 if sigma is None else sigma, growth, count),
        None if smoothness is None else parameter("smoothness", smoothness, "0", LARGEST),
    )
    level = None if eps is None else parameter("eps", eps, "0", MAX_EPS)
    found: dict[str, Any] = {
        "record": None if record is None else whole("record", record, str(count))
    }
    if unknown != "delta":
        answer, found[f"{unknown}_summed"] = _solved(run, level, target_delta(delta))
        run, level = (run, rational(answer)) if level is None else (_noisy(run, answer), level)
    assert level is not None
    return _guarantee(run, level, unknown, found, dimension, attack)


def _unknown(**values: Any) -> str:
    missing = [name for name, value in values.items() if value is None]
    if len(missing) != 1:
        raise InputError(
            f"{3 - len(missing)} of sigma, eps and delta are given. Give exactly two, and the "
            "third is found."
        )
    return missing[0]


def _noisy(run: Run, sigma: float) -> Run:
    assert isinstance(run.sigma, PowerLaw)
    return replace(run, sigma=replace(run.sigma, first=rational(sigma)))


def _solved(run: Run, eps: Number | None, target: Number) -> tuple[float, float]:
    """The least eps, or else the least sigma: by the closed form, and by the summed bound."""

    def solve(bound: Bound) -> float:
        if eps is None:
            return least_eps(lambda x: bound(run, x), target)
        return least_sigma(lambda x: bound(_noisy(run, float(x)), ball(eps).lower()), target)

    answer = solve(guarantees.closed_form)
    return answer, solve(guarantees.random_stop) if run.is_constant else answer


def _guarantee(
    run: Run, level: Number, unknown: str, found: dict[str, Any], dimension: Any, attack: bool
) -> DescentPrivacy:
    eps, record = ball(level).lower(), found["record"]
    summed = guarantees.random_stop(run, eps)
    deltas = {
        "delta": guarantees.closed_form(run, eps) if run.is_constant else summed,
        "delta_summed": summed,
        "delta_last": guarantees.last_iterate(run, eps, record)
        if record
        else guarantees.last_iterate_for_all(run, eps),
    }
    if not renyi.why_not(run):
        deltas["delta_renyi"] = renyi.delta(run, eps)
        deltas["delta_renyi_plain"] = renyi.plain_delta(run, eps)
    found |= {name: probability_above(value) for name, value in deltas.items()}
    found["excess_risk"] = None if dimension is None else _utility(run, dimension)
    found["delta_reached"] = _reached(run, ball(level)) if attack else None
    sigma = float(run.block(1, 1).least_sigma)
    # A copy of the run holds no cached balls, which cannot be pickled.
    return DescentPrivacy(replace(run), float(level), sigma, unknown, **found)


def _utility(run: Run, dimension: Any) -> Rounded:
    if not run.step_size.never_grows:
        raise InputError(
            f"The step size {run.step_size} grows, and the utility bound needs one that never "
            "does. Change it, or leave out the dimension."
        )
    return Rounded(guarantees.excess_risk(run, whole("dimension", dimension, LARGEST)), "up")


def _reached(run: Run, eps: arb) -> Rounded:
    if run.steps > MAX_ATTACKED_STEPS:
        raise InputError(
            f"steps = {run.steps} is past the limit of {MAX_ATTACKED_STEPS} for an attack. Use "
            "fewer steps, or leave out the attack."
        )
    from verify.applications.descent.attacks import random_stop_weights, worst_found
    from verify.applications.descent.chains import Chain

    return nonnegative_below(worst_found(Chain(run, _ATTACK_POINTS), eps, random_stop_weights(run)))
