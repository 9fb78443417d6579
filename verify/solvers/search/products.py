"""How much work the products in a statement make, so that a search can avoid the large ones."""

from math import comb
from typing import NamedTuple

from verify.language.evaluate import Scope
from verify.language.products import measure_between_rows, pair_of
from verify.language.statement import Statement
from verify.language.syntax import MECHANISM, Node
from verify.language.vocabulary import quantities
from verify.model.operations import copies

_TERMS_A_UNIT = 25
_ORDERS = 20  # at which zCDP is estimated
_ADDITIVE_LETTERS = 64  # past these, an additive divergence is summed over the factors


class _Size(NamedTuple):
    pairs: int  # of rows
    letters: int  # with the sequences of one type merged


def combined_quantities(statement: Statement) -> list[Node]:
    return [q for q in statement.quantities if "product(" in q.text or "joint(" in q.text]


def work_on(quantity: Node, scope: Scope) -> float:
    """In the scorer's units."""
    pairs, letters = max(_size(arg, scope) for arg in quantity.args if arg.kind)
    measure = measure_between_rows(quantity) or quantity
    divergences = [d for d in quantities(measure) if pair_of(d)]
    if divergences and all(
        d.op in ("KL", "Renyi") or (d.size == 3 and d.op == "Dmax") for d in divergences
    ):
        letters = min(letters, _ADDITIVE_LETTERS)
    terms = pairs * letters * (_ORDERS if "zCDP(" in quantity.text else 1)
    return min(terms, 10**9) / _TERMS_A_UNIT


def _size(node: Node, scope: Scope) -> _Size:
    if node.op in ("object", "list"):
        found = scope.array(node)
        if node.kind != MECHANISM:
            return _Size(1, len(found))
        return _Size(len(found) * (len(found) - 1), len(found[0]))
    first, *rest = (_size(part, scope) for part in node.args if part.kind)
    is_joint = node.op.startswith("joint")
    if node.op.endswith("copies"):
        n = copies(scope(node.args[1]))
        pairs = first.pairs if is_joint else comb(n + first.pairs - 1, n)
        return _Size(pairs, comb(n + first.letters * (1 if is_joint else first.pairs) - 1, n))
    if node.op in ("joint", "product"):
        return _Size(
            first.pairs * (1 if is_joint else rest[0].pairs), first.letters * rest[0].letters
        )
    return _Size(first.pairs, max(size.letters for size in (first, *rest)))
