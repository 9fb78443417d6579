"""Every word of the language: what it takes, what it means, and the range of its values."""

import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain, starmap
from typing import Any

from flint import fmpq

from verify import arithmetic
from verify.arithmetic import INF, Number, exp, log, maximum, minimum
from verify.errors import Undecidable
from verify.language.syntax import DISTRIBUTION, KEYWORDS, MECHANISM, OVER_PAIRS, ZERO, Node
from verify.lazy import late
from verify.model import channels, divergences
from verify.model.divergences import Matrix, Term, Vector
from verify.privacy.definition import BUILT_IN_CLASSES
from verify.privacy.definition import CLASSES as CLASSES
from verify.privacy.definition import PrivacyClass as PrivacyClass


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
    "Phi": late("verify.arithmetic.normal", "normal_cdf"),
    "phi": late("verify.arithmetic.normal", "normal_density"),
    "probit": late("verify.arithmetic.normal", "probit"),
    "abs": arithmetic.absolute,
    "ceil": arithmetic.ceiling,
    "floor": lambda x: -arithmetic.ceiling(-x),
    "min": minimum,
    "max": maximum,
}
OPERATIONS = {"@": channels.processed} | {
    word: late("verify.model.operations", word.replace(" ", "_"))
    for word in ("mixture", "product", "joint", "product of copies", "joint of copies")
}
VARIADIC = ("min", "max")

MAX_STEPS = 100


@dataclass(frozen=True)
class Quantity:
    """A number that depends on distributions or mechanisms.

    Each argument has a kind: a role in DOMAINS, "number", "distribution", "letters" (a distribution
    whose equal letters are not merged), "mechanism", "counted distribution" and "counted mechanism"
    (passed with the number of inputs that each entry stands for), "stages" (a mechanism as its
    stages), "matrix", "graph" (a matrix over pairs of inputs), "queries" (a matrix with a column
    for each input), "function" (of x), "of two rows" (A and B) or "of a stage".
    """

    kinds: tuple[str, ...]
    define: Callable[..., Number]
    low: Number = ZERO.value
    high: Number = INF
    optional: int = 0
    # For an f-divergence: one letter's term, given the leading arguments and the two masses.
    term: Callable[..., Number] | None = None
    # Templates in which #1 is the first argument: one for each number of arguments, fewest first.
    latex: Sequence[str] = ()
    is_logarithm: bool = False  # of a rational function of the masses


OBJECT_KINDS = dict.fromkeys(("distribution", "letters", "counted distribution"), DISTRIBUTION)
OBJECT_KINDS |= dict.fromkeys(("mechanism", "counted mechanism", "stages"), MECHANISM)
_kl_contraction = late("verify.model.smooth", "kl_contraction")
_generated_term = late("verify.model.generator", "generated_term")
_PAIR = ("distribution", "distribution")
_information = late("verify.model.information", "mutual_information")
_of_columns = partial(late, "verify.model.leakage")
_known = partial(late, "verify.model.known_inputs")
_UNIT = fmpq(1)


def f_divergence(term: Term, high: Number = INF, latex: Sequence[str] = ()) -> Quantity:
    return Quantity(_PAIR, partial(divergences.summed, term), high=high, term=term, latex=latex)


def _coefficient(define: Callable[..., Number], subscript: str, *leading: str) -> Quantity:
    latex = rf"\eta_{{{subscript}}}(#{len(leading) + 1})"
    return Quantity((*leading, "mechanism"), define, high=_UNIT, latex=[latex])


def _between_rows(measure: Callable[[Vector, Vector], Number], matrix: Matrix) -> Number:
    pairs = chain(channels.row_pairs(matrix), ((row, row) for row in matrix))
    return maximum(*starmap(measure, pairs))


def _generated(f: Callable[[Number], Number], first: Vector, second: Vector) -> Number:
    return divergences.summed(partial(_generated_term, f), first, second)


QUANTITIES = {
    "TV": f_divergence(partial(divergences.hockey_stick_term, 1), _UNIT),
    "E": Quantity(
        ("gamma", *_PAIR),
        divergences.hockey_stick,
        high=_UNIT,
        term=divergences.hockey_stick_term,
        latex=[r"E_{#1}(#2\|#3)"],
    ),
    "KL": Quantity(
        _PAIR, divergences.kl, term=divergences.kl_term, latex=[r"D_{\mathrm{KL}}(#1\|#2)"]
    ),
    "chi2": f_divergence(divergences.chi2_term, latex=[r"\chi^{2}(#1\|#2)"]),
    "H2": f_divergence(divergences.hellinger_term, fmpq(2), [r"H^{2}(#1, #2)"]),
    "JS": f_divergence(divergences.jensen_shannon_term, log(2)),
    "Df": Quantity(
        ("function", *_PAIR),
        _generated,
        low=-INF,
        term=_generated_term,
        latex=[r"D_{x \mapsto #1}(#2\|#3)"],
    ),
    "Renyi": Quantity(
        ("an order", *_PAIR), late("verify.model.renyi", "renyi"), latex=[r"D_{#1}(#2\|#3)"]
    ),
    "Dmax": Quantity(
        (*_PAIR, "delta"),
        late("verify.model.renyi", "max_divergence"),
        low=-INF,
        optional=1,
        latex=[r"D_{\max}(#1\|#2)", r"D_{\max}^{#3}(#1\|#2)"],
        is_logarithm=True,
    ),
    "zCDP": Quantity(_PAIR, late("verify.model.least_parameters", "concentration")),
    "GDP": Quantity(_PAIR, late("verify.model.least_parameters", "gaussian_shift")),
    "minp": Quantity(
        ("letters",), lambda masses: minimum(*masses), high=fmpq(1, 2), latex=[r"\min(#1)"]
    ),
    "entropy": Quantity(
        ("counted distribution",), lambda both: divergences.entropy(*both), latex=["H(#1)"]
    ),
    "eta_TV": _coefficient(partial(channels.contraction, 1), r"\mathrm{TV}"),
    "eta": _coefficient(channels.contraction, "#1", "gamma"),
    "eta_KL": _coefficient(_kl_contraction, r"\mathrm{KL}"),
    "eta_chi2": _coefficient(_kl_contraction, r"\chi^{2}"),
    "eta_H2": _coefficient(_kl_contraction, "H^{2}"),
    "eta_f": _coefficient(
        late("verify.model.smooth", "f_contraction"), r"x \mapsto #1", "function"
    ),
    "between_rows": Quantity(
        ("of two rows", "mechanism"), _between_rows, low=-INF, latex=[r"\max_{A, B \in #2} #1"]
    ),
    "against_prior": Quantity(
        ("of two rows", "distribution", "mechanism"),
        _known("against_prior"),
        low=-INF,
        latex=[r"\max_{y,\; A = #2 \mid #3 = y,\; B = #2} #1"],
    ),
    "F": Quantity(
        ("gamma", "a divergence", "mechanism"), channels.curve, high=_UNIT, latex=["F_{#1}(#2, #3)"]
    ),
    "PML": Quantity(
        ("a floor on the prior", "counted mechanism"),
        _of_columns("pointwise_leakage"),
        latex=[r"\mathrm{PML}_{#1}(#2)"],
        is_logarithm=True,
    ),
    "leakage": Quantity(("mechanism",), _of_columns("maximal_leakage"), is_logarithm=True),
    "doeblin": Quantity(("mechanism",), _of_columns("doeblin"), high=_UNIT),
    "MI": Quantity(("distribution", "mechanism"), _information, latex=["I(#1, #2)"]),
    "loss": Quantity(("distribution", "mechanism", "matrix"), _known("expected_loss"), low=-INF),
    "worst_loss": Quantity(("mechanism", "matrix"), _known("worst_loss"), low=-INF),
    "prior_PML": Quantity(("distribution", "mechanism"), _known("leakage_under")),
    "variance": Quantity(
        ("distribution", "counted mechanism", "queries"),
        late("verify.model.variance", "counted_variance"),
        optional=1,
        latex=[r"\mathrm{Var}(#1, #2)", r"\mathrm{Var}_{#3}(#1, #2)"],
    ),
    "eta_neighbours": Quantity(
        ("gamma", "counted mechanism", "graph"),
        _known("between_neighbours"),
        high=_UNIT,
        optional=1,
    ),
    "over_stages": Quantity(
        ("of a stage", "a number of steps", "stages"),
        late("verify.model.operations", "over_stages"),
        low=-INF,
        latex=[r"\max_{i \leq #2} #1"],
    ),
}
BUILT_IN = frozenset([*QUANTITIES, *FUNCTIONS, *BUILT_IN_CLASSES])


def argument_kinds(call: Node) -> list[tuple[str, Node]]:
    """Each argument of a quantity or a class with its kind, and nothing for any other formula."""
    if (word := QUANTITIES.get(call.op) or CLASSES.get(call.op)) is None:
        return []
    kinds = iter(word.kinds)
    return [(KEYWORDS.get(arg.op) or next(kinds), arg) for arg in call.args]


def natural_range(quantity: Node) -> tuple[Number, Number]:
    """The least and the largest value that a quantity can have, whatever the hypotheses."""
    if quantity.op in (*OVER_PAIRS, "over_stages") and quantity.args[0].op in QUANTITIES:
        return natural_range(quantity.args[0])
    word = QUANTITIES[quantity.op]
    unsmoothed = quantity.op == "Dmax" and len(quantity.args) == 2
    is_nonnegative = unsmoothed or (quantity.op == "Df" and _is_nonnegative(quantity.args[0]))
    return (fmpq(0) if is_nonnegative else word.low), word.high


def computed(formula: Node, x: Number) -> Number:
    """The value of an f that has no parameters."""
    if formula.op == "name":
        return x
    if not formula.args:
        return {"inf": INF, "number": formula.value}[formula.op]
    return (OPERATORS | FUNCTIONS)[formula.op](*(computed(arg, x) for arg in formula.args))


@lru_cache(maxsize=256)
def _is_nonnegative(f: Node) -> bool:
    """Whether Df >= 0: because f is, or by Jensen's inequality for a convex f with f(1) >= 0."""
    from verify.model.generator import is_convex

    if f.op == "abs" or (f.op == "max" and ZERO in f.args):
        return True
    with suppress(Undecidable, ArithmeticError):
        return set(f.names) <= {"x"} and computed(f, _UNIT) >= 0 and is_convex(partial(computed, f))
    return False


LOSSES = ("loss", "worst_loss", "variance")  # the quantities that are to be made small


def quantities(formula: Node) -> list[Node]:
    """The distinct quantities in a formula, in order of appearance."""
    found = [node for node in formula.walk() if node.op in QUANTITIES] if formula.args else []
    return list(dict.fromkeys(found)) if found[1:] else found
