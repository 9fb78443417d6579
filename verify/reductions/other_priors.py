"""Facts under a prior that a reduction does not see, as facts about the mechanism alone.

They say that some distribution with certain floors exists, under which the posteriors are bounded.
A name that stands for no object takes its place, so no reduction can take it for P or Q.
One that is given in numbers is replaced by them.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from verify.language.syntax import ROWS, K, Node, apply, name

if TYPE_CHECKING:
    from verify.reductions.facts import Fact, Facts


def _hidden(prior: Node) -> Node:
    return name(f"the prior {prior}")


def _floors(facts: tuple["Fact", ...], priors: set[Node]) -> Iterator["Fact"]:
    for fact in facts:
        quantity, bound = fact
        if quantity.op == "minp" and quantity.args[0] in priors and not bound.objects:
            yield fact._replace(quantity=apply("minp", _hidden(quantity.args[0])))


def with_other_priors(
    kept: "Facts",
    whole: "Facts",
    measured: list["Fact"],
    mechanism: Node,
    sees: Callable[[Node], Node | None],
) -> "Facts":
    """`kept` has the facts of `whole` about the mechanism, as K, and the priors that it `sees`.

    `measured` has those of `whole` that are under a prior.
    """
    upper, priors = list(kept.upper), set()
    for fact in measured:
        quantity, bound = fact
        is_on_it = quantity.args[-1] == mechanism
        if is_on_it and not bound.objects and sees(prior := quantity.args[-2]) is None:
            measure = quantity.args[0] if quantity.args[2:] else apply("Dmax", *ROWS)
            is_listed = (listed := whole.objects.get(prior.text, prior)).is_data
            stand_in = listed if is_listed else _hidden(prior)
            upper.append(fact._replace(quantity=apply("against_prior", measure, stand_in, K)))
            priors |= set() if is_listed else {prior}
    lower, strict = (*kept.lower, *_floors(whole.lower, priors)), _floors(whole.strict, priors)
    return replace(kept, upper=tuple(upper), lower=lower, strict=(*kept.strict, *strict))
