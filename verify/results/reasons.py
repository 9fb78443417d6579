"""Why a bound holds, where a reduction reaches it with no linear program."""

from verify.language.syntax import apply
from verify.privacy.guarantee import Dominated
from verify.reductions.question import Target
from verify.results.document import Line, joined


def reason(target: Target) -> Line:
    """The start of a sentence that ends in the bound."""
    if target.formula.op == "against_prior" and (limits := _on_posteriors(target)):
        return [
            "After every output, the posterior A and the prior B have ", *joined(limits, " and "),
            ". No divergence between them exceeds its value at the dominant pair, whose likelihood "
            "ratios are the most extreme that these limits allow, or one of a higher Renyi order. "
            "So ",
        ]  # fmt: skip
    is_mixed = target.formula.op == "between_rows" and any(
        node.op == "mixture" for node in target.formula.args[0].walk()
    )
    if is_mixed and target.facts.of(Dominated):
        return [
            "The same post-processing leads from mixtures of the quaternary pair to those of any "
            "two rows. So the divergence is largest at that pair, where its definition gives "
        ]
    return ["By the lemmas, "]


def _on_posteriors(target: Target) -> list[Line]:
    from verify.reductions.posteriors import posed

    _, posteriors = posed(target.maximised, target.facts)
    limits = (apply("<=", *fact) for fact in dict.fromkeys(posteriors.limits))
    return [[limit.substitute(target.view.roles or {})] for limit in limits]
