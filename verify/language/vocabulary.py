"""Every word of the language: what it takes, what it means, and the range of its values."""

import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from flint import fmpq

from verify import arithmetic
from verify.arithmetic import INF, Number, exp, log, maximum, minimum
from verify.errors import Undecidable, Undefined
from verify.language.syntax import ONE, ZERO, K, Node, apply
from verify.model import channels, divergences, known_inputs, smooth
from verify.model.divergences import Matrix, Term, Vector
from verify.model.generator import Generator, generated_term, is_convex


def _tanh(x: Number) -> Number:
    return 1 - 2 / (exp(2 * x) + 1)


OPERATORS: dict[str, Callable[..., Number]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "neg": operator.neg,
    "^": arithmetic.power,
}
FUNCTIONS: dict[str, Any] = {
    "exp": exp,
    "log": log,
    "sqrt": arithmetic.sqrt,
    "tanh": _tanh,
    "cosh": lambda x: (exp(x) + exp(-x)) / 2,
    "sinh": lambda x: (exp(x) - exp(-x)) / 2,
    "abs": arithmetic.absolute,
    "ceil": arithmetic.ceiling,
    "floor": lambda x: -arithmetic.ceiling(-x),
    "min": minimum,
    "max": maximum,
}
VARIADIC = ("min", "max")

MAX_STEPS = 100


@dataclass(frozen=True)
class Quantity:
    """A number that depends on the mechanism or on the inputs.

    Each argument has a kind: a role in DOMAINS, "distribution", "letters" (a distribution whose
    equal letters are not merged), "mechanism", "counted mechanism" (passed with the number of
    inputs that each row stands for), "stages", "matrix", "graph" (a matrix over pairs of inputs)
    or "function" (of x).
    """

    kinds: tuple[str, ...]
    define: Callable[..., Number]
    low: Number = ZERO.value
    high: Number = INF
    optional: int = 0
    # For an f-divergence: one letter's share, given the leading arguments and the two masses.
    term: Callable[..., Number] | None = None


_PAIR = ("distribution", "distribution")
_UNIT = fmpq(1)


def _f_divergence(term: Term, high: Number = INF) -> Quantity:
    return Quantity(_PAIR, partial(divergences.summed, term), high=high, term=term)


def _generated(f: Generator, first: Vector, second: Vector) -> Number:
    return divergences.summed(partial(generated_term, f), first, second)


def _worst_stage(gamma: Number, steps: Number, stages: Sequence[Matrix]) -> Number:
    if steps != len(stages):
        raise Undefined("a cascade with another number of stages")
    distinct = {id(stage): stage for stage in stages}.values()
    return maximum(*(channels.contraction(gamma, stage) for stage in distinct))


def _between_neighbours(
    gamma: Number, counted: tuple[Matrix, Sequence[int]], graph: Matrix | None = None
) -> Number:
    rows = [row for row, count in zip(*counted, strict=True) for _ in range(min(count, 2))]
    if graph is not None and len(rows) != len(counted[0]):
        raise Undefined("a neighbour relation on merged inputs")
    return known_inputs.contraction_along(gamma, rows, known_inputs.edges(len(rows), graph))


QUANTITIES = {
    "TV": _f_divergence(partial(divergences.hockey_stick_term, 1), _UNIT),
    "E": Quantity(
        ("gamma", *_PAIR), divergences.hockey_stick, high=_UNIT, term=divergences.hockey_stick_term
    ),
    "KL": Quantity(_PAIR, divergences.kl, term=divergences.kl_term),
    "chi2": _f_divergence(divergences.chi2_term),
    "H2": _f_divergence(divergences.hellinger_term, fmpq(2)),
    "JS": _f_divergence(divergences.jensen_shannon_term, log(2)),
    "Df": Quantity(("function", *_PAIR), _generated, low=-INF, term=generated_term),
    "Renyi": Quantity(("an order", *_PAIR), divergences.renyi),
    "Dmax": Quantity((*_PAIR, "delta"), divergences.max_divergence, low=-INF, optional=1),
    "minp": Quantity(("letters",), lambda masses: minimum(*masses), high=fmpq(1, 2)),
    "eta_TV": Quantity(("mechanism",), partial(channels.contraction, 1), high=_UNIT),
    "eta": Quantity(("gamma", "mechanism"), channels.contraction, high=_UNIT),
    "eta_KL": Quantity(("mechanism",), smooth.kl_contraction, high=_UNIT),
    "eta_chi2": Quantity(("mechanism",), smooth.kl_contraction, high=_UNIT),
    "eta_H2": Quantity(("mechanism",), smooth.kl_contraction, high=_UNIT),
    "eta_f": Quantity(("function", "mechanism"), smooth.f_contraction, high=_UNIT),
    "F": Quantity(("gamma", "a divergence", "mechanism"), channels.curve, high=_UNIT),
    "PML": Quantity(
        ("a floor on the prior", "counted mechanism"),
        lambda c, counted: channels.pointwise_leakage(c, *counted),
    ),
    "leakage": Quantity(("mechanism",), channels.maximal_leakage),
    "doeblin": Quantity(("mechanism",), channels.doeblin, high=_UNIT),
    "MI": Quantity(("distribution", "mechanism"), channels.mutual_information),
    "loss": Quantity(("distribution", "mechanism", "matrix"), channels.expected_loss, low=-INF),
    "worst_loss": Quantity(("mechanism", "matrix"), known_inputs.worst_loss, low=-INF),
    "prior_PML": Quantity(("distribution", "mechanism"), known_inputs.leakage_under),
    "eta_neighbours": Quantity(
        ("gamma", "counted mechanism", "graph"), _between_neighbours, high=_UNIT, optional=1
    ),
    # Only `ldp(.., steps=n)` writes this: the largest eta_gamma among the stages of K.
    "eta of stages": Quantity(("gamma", "a number of steps", "stages"), _worst_stage, high=_UNIT),
}


@dataclass(frozen=True)
class PrivacyClass:
    """A class is an upper bound on a quantity of K; `expand` writes it as that relation."""

    arguments: tuple[str, ...]
    kinds: tuple[str, ...]
    expand: Callable[..., Node]
    optional: int = 0


def _ldp(eps: Node, delta: Node = ZERO, steps: Node = ONE) -> Node:
    a = apply("exp", eps)
    level = apply("eta", a, K) if steps == ONE else apply("eta of stages", a, steps, K)
    return apply("<=", level, delta)


def _dp(eps: Node, delta: Node = ZERO, *graph: Node) -> Node:
    return apply("<=", apply("eta_neighbours", apply("exp", eps), K, *graph), delta)


CLASSES = {
    "dp": PrivacyClass(("eps", "delta", "neighbours"), ("eps", "delta", "graph"), _dp, 2),
    "prior_pml": PrivacyClass(
        ("eps", "prior"),
        ("eps", "distribution"),
        lambda eps, prior: apply("<=", apply("prior_PML", prior, K), eps),
    ),
    "ldp": PrivacyClass(("eps", "delta", "steps"), ("eps", "delta", "a number of steps"), _ldp, 2),
    "pml": PrivacyClass(
        ("eps", "c"), ("eps", "c"), lambda eps, c: apply("<=", apply("PML", c, K), eps)
    ),
}


def natural_range(quantity: Node) -> tuple[Number, Number]:
    """The least and the largest value that a quantity can have, whatever the hypotheses."""
    word = QUANTITIES[quantity.op]
    unsmoothed = quantity.op == "Dmax" and len(quantity.args) == 2
    is_nonnegative = unsmoothed or (quantity.op == "Df" and _is_normalised(quantity.args[0]))
    return (fmpq(0) if is_nonnegative else word.low), word.high


def computed(formula: Node, x: Number) -> Number:
    """The value of an f that has no parameters."""
    if formula.op == "name":
        return x
    if not formula.args:
        return INF if formula.op == "inf" else formula.value
    return (OPERATORS | FUNCTIONS)[formula.op](*(computed(arg, x) for arg in formula.args))


@lru_cache(maxsize=256)
def _is_normalised(f: Node) -> bool:
    """Whether f is convex with f(1) >= 0, so that Jensen's inequality keeps Df at least 0."""
    with suppress(Undecidable, ArithmeticError):
        return set(f.names) <= {"x"} and computed(f, _UNIT) >= 0 and is_convex(partial(computed, f))
    return False


LOSSES = ("loss", "worst_loss")  # the quantities that are to be made small


def quantities(formula: Node) -> list[Node]:
    """The distinct quantities in a formula, in order of appearance."""
    return list(dict.fromkeys(node for node in formula.walk() if node.op in QUANTITIES))
