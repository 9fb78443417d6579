"""An argument as numbered claims. Each names the later claims from which it follows."""

from collections.abc import Iterator

from verify.checker.calculus import Account
from verify.language.syntax import Node, apply
from verify.results.calculus.conditions import hypotheses
from verify.results.calculus.steps import Steps, margin_of, relation_of
from verify.results.document import Block, paragraph

ALGEBRA = (
    "What follows by algebra is shown by z3, as is the sign of each divisor and of each argument "
    "of a logarithm. Of a function, z3 is told only its range, its symmetry, that it increases, "
    "and its values at constants."
)
_ON_THE_MARGIN = ("factor", "derivative", "exponential", "bound")


def argument_blocks(account: Account, goal: Node) -> Iterator[Block]:
    """`goal` is the first claim as the reader knows it."""
    numbered = [account]

    def label(premise: Account) -> str:
        numbered.append(premise)
        return f"({len(numbered)})"

    for position, claimed in enumerate(numbered, 1):  # the list grows as the claims are written
        stated = goal if position == 1 else relation_of(claimed.claim)
        where = hypotheses(claimed.claim.domain)
        parts = [f"({position}) ", stated, *([", where ", *where] if where else []), ". "]
        if position == 1 and claimed.rule in _ON_THE_MARGIN:
            parts += ["The larger side minus the smaller is ", margin_of(claimed.claim), ". "]
        parts += Steps(label).step(claimed)
        yield paragraph(*(_unbracketed(part) if isinstance(part, Node) else part for part in parts))


def _unbracketed(formula: Node) -> Node:
    """-a*b for -(a*b)."""

    def moved(node: Node) -> Node | None:
        if node.op != "neg" or node.args[0].op not in ("*", "/"):
            return None
        first, second = node.args[0].args
        return apply(node.args[0].op, _unbracketed(apply("neg", first)), _unbracketed(second))

    return formula.rewrite(moved)
