"""A hockey stick between neighbours.

Neighbours are some of the pairs of rows, so every bound over all pairs holds for them. So does a
guarantee between the same neighbours at a lower slope: raising the slope lowers a hockey stick.
"""

from collections.abc import Mapping

from verify.arithmetic import Number, minimum
from verify.language.syntax import K, Node, apply
from verify.reductions.facts import Facts
from verify.reductions.reduction import Maximise, Reduction, Value
from verify.reductions.registry import applicable


def _over_all_pairs(target: Node, facts: Facts) -> tuple[Node, Reduction | None]:
    widened = apply("eta", target.args[0], K)
    return widened, next(applicable(widened, facts), None)


def _applies(target: Node, facts: Facts) -> bool:
    if target.args[1] != K or K.text in facts.objects:
        return False
    return _over_all_pairs(target, facts)[1] is not None


def _bound(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
    widened, reduction = _over_all_pairs(target, facts)
    assert reduction, "the reduction applies"
    same = (
        f
        for f in facts.upper
        if (f.quantity.op, f.quantity.args[1:]) == (target.op, target.args[1:])
    )
    lower = (f for f in same if value(f.quantity.args[0]) <= value(target.args[0]))
    given = [value(fact.bound) for fact in lower]
    return minimum(reduction.bound(widened, facts, value, maximise), *given)


def _lemmas(target: Node, facts: Facts) -> Mapping[str, str]:
    widened, reduction = _over_all_pairs(target, facts)
    return reduction.all_lemmas(widened, facts) if reduction else {}


REDUCTIONS = (Reduction("all pairs", {}, _applies, _bound, further_lemmas=_lemmas),)
