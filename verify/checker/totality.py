"""Whether a claim has a value everywhere, its boundaries included."""

from contextlib import suppress

from verify.errors import Undecidable
from verify.language.partial import doubtful_operations
from verify.language.syntax import OVER_PAIRS, Node
from verify.reductions.question import Question

_SECONDS = 2.0


def is_total(question: Question) -> bool:
    """False where that is not known. The parts of an f are left to its divergence."""
    statement = question.statement
    parts = [n for n in doubtful_operations(statement) if set(n.names) <= set(statement.parameters)]
    if any(part.op in OVER_PAIRS for part in parts):
        return False
    return not parts or _have_values(question, parts)


def _have_values(question: Question, parts: list[Node]) -> bool:
    """Whether z3 shows that these have a value wherever the hypotheses hold."""
    from verify.checker.regions import symbolic_scope
    from verify.checker.symbolic.cases import Branch, each_case

    def evaluate(branch: Branch) -> None:
        statement, known = question.statement, symbolic_scope(question, branch).values
        unknown = {q for part in parts for q in statement.unknowns(part) if q.text not in known}
        scope = statement.scope(
            {**known, **{q.text: branch.unknown(q) for q in sorted(unknown, key=str)}}
        )
        for part in parts:
            scope(part)

    with suppress(Undecidable, ArithmeticError):
        list(each_case(evaluate, _SECONDS))
        return True
    return False
