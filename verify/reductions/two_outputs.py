"""An f-divergence under LDP, when the mechanism has only two outputs.

Let M and m be the largest and the least probability of the first output. KP and KQ give it
m + (M - m) y and m + (M - m) x, for a test (x, y) that the limits on the inputs allow. The
divergence is convex in (M, m) and in (x, y), so it is largest at a corner of each. LDP cuts the
pairs (M, m) as a limit cuts the tests, by M <= a m + delta for the output and for its complement.
"""

from collections.abc import Iterator
from itertools import product

from verify.language.syntax import number
from verify.model.channels import binary_rows
from verify.model.divergences import Matrix
from verify.privacy.guarantee import BetweenAllRows
from verify.reductions import input_pairs
from verify.reductions.facts import Facts
from verify.reductions.input_pairs import Pair
from verify.reductions.reduction import Value

LEMMAS = {
    "two-outputs": "With two outputs, a divergence is largest at a corner of the tests of the "
    "inputs and at a corner of the probabilities that LDP allows."
}


def applies(facts: Facts) -> bool:
    return bool(facts.of(BetweenAllRows)) and facts.outputs == number(2)


def candidates(facts: Facts, value: Value) -> Iterator[tuple[Pair, Matrix]]:
    """Swapping the outputs covers the tests below the diagonal."""
    if applies(facts):
        privacy = input_pairs.cuts_between_rows(facts, value)
        tests = input_pairs.tests(input_pairs.input_cuts(facts, value))
        for (x, y), (least, most) in product(tests, input_pairs.tests(privacy)):
            yield Pair((y, 1 - y), (x, 1 - x)), binary_rows(most, least)
