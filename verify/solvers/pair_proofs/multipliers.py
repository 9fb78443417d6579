"""Multipliers as formulas: those of the limits first, and then a line above what they leave."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import pairwise

from flint import fmpq

from verify.checker.calculus import JSON
from verify.checker.calculus.reduced import RealStatement
from verify.checker.pairs.multipliers import RATIO, PairDual
from verify.language.building import minus, over, times, total
from verify.language.syntax import ONE, ZERO, Node, number
from verify.solvers.calculus.options import FAILURES
from verify.solvers.pair_proofs.aims import Aim, aims
from verify.solvers.pair_proofs.algebra import on_a_piece, plainer
from verify.solvers.pair_proofs.weights import limit_weights

_PIECES = (ZERO, number(fmpq(1, 2)), ONE)


def dual_choices(
    dual: PairDual, statement: RealStatement, may_do: Callable[[JSON], bool] = bool
) -> Iterator[JSON]:
    """Only those that may do are put in a plainer form, which costs more than trying them."""
    for aim in aims(dual, statement):
        for weights in limit_weights(aim):
            for line in _lines(aim, weights):
                found = {**weights, **dict(zip(dual.letter.masses, line, strict=False))}
                if may_do(_choice(aim, found)):
                    yield _choice(aim, {key: plainer(aim.domain, y) for key, y in found.items()})


def _choice(aim: Aim, multipliers: Mapping[str, Node]) -> JSON:
    texts = {key: y.text for key, y in multipliers.items() if y != ZERO}
    texts |= {RATIO: aim.ratio.text} if aim.ratio else {}
    orders = {name: order.text for name, order in aim.orders.items()}
    return {"multipliers": texts} | ({"orders": orders} if orders else {})


def _lines(aim: Aim, weights: Mapping[str, Node]) -> Iterator[list[Node]]:
    """Multipliers of the masses: a tangent where they are equal, or a line through an end."""
    terms, bounds = (total(times(y, aim.sums[n][k]) for n, y in weights.items()) for k in (0, 1))
    rest = minus(aim.objective, terms)
    if len(aim.letter.variables) == 1:
        yield from _through_the_ends(aim, weights, aim.wanted and minus(aim.wanted, bounds))
    for piece in dict.fromkeys(on_a_piece(rest, share) for share in _PIECES):
        with suppress(*FAILURES):
            slopes = [aim.when_equal(aim.inside.derivative(piece, x)) for x in aim.letter.variables]
            offset = minus(aim.when_equal(rest), total(slopes))
            yield [slopes[0], offset] if len(slopes) == 1 else [ZERO, offset, *slopes]


def _through_the_ends(
    aim: Aim, weights: Mapping[str, Node], room: Node | None
) -> Iterator[list[Node]]:
    """Through both ends, or through one with a sum of `room`."""
    touching = []
    for (p, q), objective, terms in aim.ends():
        if objective and all(terms[name] for name in weights):
            limits = total(times(y, terms[name] or ZERO) for name, y in weights.items())
            touching.append((p, q, minus(objective, limits)))
    pairs = [(end, (ONE, ONE, room)) for end in touching if room]
    pairs = [*pairwise(touching), *pairs][:: -1 if weights else 1]
    for (p, q, value), (other_p, other_q, other) in pairs:
        determinant = minus(times(p, other_q), times(q, other_p))
        first = minus(times(value, other_q), times(q, other))
        second = minus(times(p, other), times(value, other_p))
        yield [over(first, determinant), over(second, determinant)]
    yield [ZERO, ZERO]
