"""A divergence between mixtures of two rows, or of two outputs, at the dominating pair.

The channel that leads from the dominating pair to the two also leads from each mixture of the one
pair to the same mixture of the other, and it raises no divergence.
"""

from collections.abc import Iterator
from contextlib import suppress

from verify.arithmetic import INF, Number, minimum
from verify.errors import Undecidable, Undefined
from verify.language.products import pair_of
from verify.language.syntax import Node
from verify.language.vocabulary import QUANTITIES
from verify.model.channels import mix
from verify.privacy.guarantee import BetweenAllRows, Dominated
from verify.reductions import coefficients, input_pairs
from verify.reductions.facts import Facts
from verify.reductions.pair_problem.posing import mixtures
from verify.reductions.pair_problem.reading import affine, components
from verify.reductions.reduction import Reduction, Value
from verify.reductions.terms import OUTPUTS


def _is_mixed(divergence: Node) -> bool:
    form, is_mixed = affine(divergence), any(x.op == "mixture" for x in pair_of(divergence))
    return bool(form and is_mixed and set(components(form)) <= set(OUTPUTS))


def bounds(divergence: Node, facts: Facts, value: Value) -> Iterator[Number]:
    for guarantee in facts.of(Dominated):
        with suppress(Undecidable, Undefined):
            first, second = guarantee.at(value).dominating_rows()
            sides = (mix(w, first, second) for w in mixtures(divergence, OUTPUTS, value))
            arguments = [next(sides) if arg.kind else value(arg) for arg in divergence.args]
            yield QUANTITIES[divergence.op].define(*arguments)


MIXED_ROWS = Reduction(
    "mixtures of outputs",
    {"quaternary": coefficients.LEMMAS["quaternary"]},
    lambda target, facts: bool(facts.of(Dominated)) and _is_mixed(target),
    lambda target, facts, value, maximise: minimum(INF, *bounds(target, facts, value)),
    lambda target, facts: (
        len(facts.upper) == len(facts.of(BetweenAllRows)) == 1 and input_pairs.is_exact(facts)
    ),
)
REDUCTIONS = (MIXED_ROWS,)
