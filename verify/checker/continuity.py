"""Whether a bound also holds for continuous distributions, as its argument counts no letters."""

from verify.checker.evidence import Evidence
from verify.language.syntax import SIZES, Node
from verify.language.vocabulary import QUANTITIES, quantities

_ON_A_PAIR = {"pair-problem", "best-event"}
# With densities for masses and integrals for sums, each of these stays true.
_ON_ANY_SPACE = _ON_A_PAIR | {
    "shared-part",
    "pairs-of-rows",
    "one-event",
    "ratio",
    "dominant-pair",
    "renyi-order",
    "ratio-range",
    "gaussian-pair",
    "trade-off-tangents",
}
_COMPARISONS = ("Renyi", "Dmax", "zCDP", "GDP", "eta", "eta_TV")


def covers_continuous_distributions(evidence: Evidence) -> bool:
    """For a mechanism, that is of its outputs. Its inputs stay finitely many."""
    statement = evidence.statement
    is_sized = any(size in (*statement.parameters, *statement.definitions) for size in SIZES)
    has_lists = any(node.op == "list" for formula in statement.formulas for node in formula.walk())
    if is_sized or has_lists or statement.objects or not all(map(_compares, statement.quantities)):
        return False
    used = [_lemmas(evidence, goal) for goal in range(len(evidence.questions))]
    return all(lemmas & _ON_A_PAIR and lemmas <= _ON_ANY_SPACE for lemmas in used)


def _compares(quantity: Node) -> bool:
    if quantity.op == "between_rows":
        return all(map(_compares, quantities(quantity.args[0])))
    return quantity.op in _COMPARISONS or bool(QUANTITIES[quantity.op].term)


def _lemmas(evidence: Evidence, goal: int) -> set[str]:
    if goal in evidence.proofs:
        return set(evidence.proofs[goal].lemmas)
    duals = (dual for finding in evidence.at(goal) for dual in finding.duals)
    return {*evidence.questions[goal].lemmas, *(x for dual in duals for x in dual.program.lemmas)}
