"""An argument as numbered claims. Each names the later claims from which it follows."""

from collections.abc import Iterator, Sequence

from verify.checker.calculus import Account
from verify.checker.calculus.domain import Domain
from verify.language.syntax import Node, apply
from verify.results.calculus.conditions import hypotheses
from verify.results.calculus.steps import Steps, generalised, margin_of, relation_of
from verify.results.document import Block, Line, paragraph

ALGEBRA = (
    "What follows by algebra is shown by z3, as is the sign of each divisor and of each argument "
    "of a logarithm. Of a function, z3 is told only its range, its symmetry, that it increases, "
    "and its values at constants."
)
_ON_THE_MARGIN = ("factor", "derivative", "exponential", "bound")
Numbered = list[tuple[Account, int]]  # each claim, with the number of the one that needs it


def argument_blocks(
    account: Account, goal: Node, numbered: Numbered | None = None, above: Sequence[Node] = ()
) -> Iterator[Block]:
    """`goal` is the first claim as the reader knows it, who has just been told the `above`."""
    numbered = [] if numbered is None else numbered
    numbered.append((account, 0))
    position = first = len(numbered)

    def label(premise: Account) -> str:
        numbered.append((premise, position))
        return f"({len(numbered)})"

    while position <= len(numbered):  # the list grows as the claims are written
        claimed, parent = numbered[position - 1]
        known = numbered[parent - 1][0].claim.domain.hypotheses if parent else above
        where = _where(claimed.claim.domain, known, f"({parent})" if parent else "")
        stated = goal if position == first else relation_of(claimed.claim)
        parts = [f"({position}) ", stated, *where, ". "]
        if position == first and (generalised(claimed) or claimed).rule in _ON_THE_MARGIN:
            parts += ["The larger side minus the smaller is ", margin_of(claimed.claim), ". "]
        parts += Steps(label).step(claimed)
        yield paragraph(*(_unbracketed(part) if isinstance(part, Node) else part for part in parts))
        position += 1


def _where(domain: Domain, known: Sequence[Node], parent: str) -> Line:
    """Hypotheses that were stated before are only referred to."""
    if not known or not set(known) <= set(domain.hypotheses):
        return [", where ", *own] if (own := hypotheses(domain)) else []
    opening = f", under the conditions of {parent}" if parent else ", given the above"
    return [opening, " and ", *rest] if (rest := hypotheses(domain, besides=known)) else [opening]


def _unbracketed(formula: Node) -> Node:
    """-a*b for -(a*b)."""

    def moved(node: Node) -> Node | None:
        if node.op != "neg" or node.args[0].op not in ("*", "/"):
            return None
        first, second = node.args[0].args
        return apply(node.args[0].op, _unbracketed(apply("neg", first)), _unbracketed(second))

    return formula.rewrite(moved)
