"""The worst input pair for an f-divergence and one given mechanism.

Every admissible pair is the image of the dominant pair under a channel, and the divergence is
convex in that channel. So it is enough to try each way of sending the letters to rows.
"""

from collections.abc import Iterator, Sequence
from itertools import product

from verify.arithmetic import INF, Number, maximum, minimum
from verify.language.syntax import K, Node
from verify.model.channels import push
from verify.model.divergences import Matrix, Term, summed
from verify.reductions import coefficients, contracted, input_pairs
from verify.reductions.facts import Facts
from verify.reductions.input_pairs import Pair
from verify.reductions.reduction import Maximise, Reduction, Value, is_symbolic
from verify.reductions.terms import from_sum, is_rational, is_whole_divergence, letter_term

MAX_TERMS = 50_000  # placements times outputs


def placements(rows: Matrix, facts: Facts, value: Value) -> Iterator[tuple[Pair, Sequence[int]]]:
    """The dominant pair, of as many limits as there is time for, and a row for each letter."""
    affordable = [n for n in range(2, 9) if len(rows) ** n * len(rows[0]) <= MAX_TERMS]
    if affordable:
        pair = input_pairs.dominant_pair(input_pairs.input_cuts(facts, value), affordable[-1])
        yield from ((pair, places) for places in product(range(len(rows)), repeat=len(pair.p)))


def placed_sum(term: Term, rows: Matrix, pair: Pair, places: Sequence[int]) -> Number:
    used = [rows[x] for x in places]
    return summed(term, push(pair.p, used), push(pair.q, used))


def _bound(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
    bounds = list(contracted.bounds(target, facts, value, maximise))
    if is_rational(target) or not (bounds and is_symbolic(facts, value)):
        rows, term = facts.matrix(value), letter_term(target, value)
        sums = [placed_sum(term, rows, *placed) for placed in placements(rows, facts, value)]
        bounds += [from_sum(target, value, maximum(*sums))] if sums else []
    return minimum(INF, *bounds)


FIXED_DIVERGENCE = Reduction(
    "fixed mechanism, f-divergence",
    input_pairs.LEMMAS | coefficients.LEMMAS,
    lambda target, facts: K.text in facts.objects and is_whole_divergence(target),
    _bound,
)
REDUCTIONS = (FIXED_DIVERGENCE,)
