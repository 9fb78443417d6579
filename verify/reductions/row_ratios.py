"""A smooth divergence of the outputs, under hypotheses that speak only through events.

The program on one event bounds the likelihood ratio between any two outputs of K, in both
directions. So the outputs are an image of the dominant pair for that ratio.
"""

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from verify.arithmetic import exp, is_infinite, maximum
from verify.errors import Undecidable
from verify.language.syntax import KP, KQ, K, P, Q, apply
from verify.reductions import event, ratio
from verify.reductions.facts import Facts
from verify.reductions.input_pairs import Cut, Pair, dominant_pair
from verify.reductions.reduction import Maximise, Value


def pairs(facts: Facts, value: Value, maximise: Maximise) -> Iterator[Pair]:
    with suppress(Undecidable):
        loss = ratio.RATIO.bound(apply("Dmax", KP, KQ), facts.on_mechanism, value, maximise)
        if not is_infinite(loss):
            yield dominant_pair([Cut(maximum(exp(loss), 1), fmpq(0), x) for x in (P, Q)])


def lemmas(facts: Facts) -> dict[str, str]:
    return ratio.LEMMAS | event.further_lemmas(K, facts.on_mechanism)
