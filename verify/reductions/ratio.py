"""The max divergence, smoothed or not, and the PML level, over every mechanism of a class.

exp(D_max^delta) is the least r >= 0 with p <= r q + delta for every event. A first program finds
the largest p with q = 0; above delta, the divergence can be infinite. Otherwise r is the largest
(p - delta) / q. Divide every variable by q and let s = 1/q carry the constants (Charnes and
Cooper), and that too is a linear program.

exp(PML) is the same kind of ratio, with M for p and the least output mass for q. Its largest
value over single outputs is at most its largest value over events.
"""

from typing import Any

from flint import fmpq

from verify.arithmetic import INF, Number, log, maximum
from verify.language.syntax import KP, KQ, ZERO, K, Node, P, Q
from verify.model.channels import least_output_mass
from verify.reductions import event
from verify.reductions.event import B
from verify.reductions.facts import Facts, is_on_mechanism
from verify.reductions.program import Constraint, Linear, Program
from verify.reductions.reduction import Maximise, Reduction, Value

LEMMAS = event.LEMMAS | {
    "ratio": "The largest (p - delta)/q is a linear program in the variables divided by q, with "
    "s = 1/q in place of the constant 1."
}


def _applies(target: Node, facts: Facts) -> bool:
    if target.op == "PML":
        return target.args[1] == K and facts.inputs is not None
    return target.op == "Dmax" and set(target.args[:2]) in ({KP, KQ}, {P, Q})


def _scaled(form: Linear) -> Linear:
    return Linear({**form.coefficients, "s": form.constant})


def _parts(target: Node, facts: Facts, value: Value) -> tuple[Program, Any, Number]:
    """The program that maximises the numerator; the denominator; and delta."""
    if target.op == "PML":
        c, n = event.rounded_up(value, target.args[0]), event.input_count(facts, value)
        hypotheses = event.constraints(facts, value, on_k=True, on_inputs=False, with_mean=True)
        return event.program(B.top, hypotheses), least_output_mass(c, n, B.mean, B.bottom), 0
    first, second, smoothing = (*target.args, ZERO)[:3]
    hypotheses = event.constraints(facts, value, is_on_mechanism(first), on_inputs=True)
    return (
        event.program(event.mass(B, first), hypotheses),
        event.mass(B, second),
        event.rounded_up(value, smoothing),
    )


def _bound(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
    plain, denominator, delta = _parts(target, facts, value)
    small = {"m", *denominator.coefficients} - {"mean"}
    return largest(plain, denominator, delta, small, maximise)


def largest(
    plain: Program, denominator: Linear, delta: Number, small: set[str], maximise: Maximise
) -> Number:
    """The log of the largest (objective - delta)/denominator, which is at least each of `small`."""
    unmatched = Program(
        plain.objective,
        [*plain.constraints, Constraint("the denominator is 0", denominator)],
        {**plain.ceilings, **dict.fromkeys(sorted(small), fmpq(0))},
    )
    if maximise(unmatched) > delta:
        return INF
    scaled = [Constraint(name, _scaled(excess)) for name, excess, _ in plain.constraints]
    ratio = Program(
        _scaled(plain.objective - delta),
        [*scaled, Constraint("the denominator is 1", denominator - 1, equality=True)],
        {**dict.fromkeys([*plain.ceilings, "s"], INF), **dict.fromkeys(sorted(small), fmpq(1))},
    )
    return log(maximum(maximise(ratio), 0))


RATIO = Reduction(
    "ratio",
    LEMMAS,
    _applies,
    _bound,
    lambda target, facts: event.is_exact(facts, is_on_mechanism(target)),
    event.further_lemmas,
)
REDUCTIONS = (RATIO,)
