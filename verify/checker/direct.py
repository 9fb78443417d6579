"""Prove an inequality on small fixed alphabets, with a symbol for every entry of its objects.

No reduction is used: the definitions are evaluated on the symbols, and z3 does the rest.
"""

from collections.abc import Mapping
from typing import Any

from verify.arithmetic import Number, total
from verify.checker.proofs import SECONDS, Proof, Unproved
from verify.checker.regions import powers, violation
from verify.checker.symbolic import smt
from verify.checker.symbolic.cases import Branch, each_case, value_at
from verify.checker.symbolic.readings import readings
from verify.errors import TooLarge
from verify.language.alphabets import size_of
from verify.language.evaluate import Scope
from verify.language.statement import Statement
from verify.model.instance import Instance
from verify.reductions.question import Question

MAX_ENTRIES = 8


def free_shapes(statement: Statement) -> dict[str, tuple[int, int]] | None:
    """The rows and columns of each object that is not fixed, if the method applies."""
    sizes = {s: int(n.value) for s in ("inputs", "outputs") if (n := statement.definitions.get(s))}
    if statement.integers or statement.steps:
        return None
    try:
        shapes = {
            name: [size_of(alphabet, sizes, lambda node: int(node.value)) for alphabet in axes]
            for name, axes in statement.alphabets.axes.items()
            if name in statement.mentions - statement.objects.keys()
        }
    except (KeyError, TooLarge):  # an alphabet may have any size
        return None
    free = {name: ([1, *shape][-2], shape[-1]) for name, shape in shapes.items()}
    entries = [rows * (columns - 1) for rows, columns in free.values()]
    return free if entries and min(entries) > 0 and sum(entries) <= MAX_ENTRIES else None


def _distribution(branch: Branch, label: str, length: int) -> tuple[Any, ...]:
    head = [branch.symbol(f"{label}[{i}]") for i in range(length - 1)]
    masses = (*head, 1 - total(head))
    for mass in masses:
        branch.assume(mass >= 0)
    return masses


def check(question: Question, document: Mapping[str, Any], seconds: float = SECONDS) -> Proof:
    statement, shapes = question.statement, free_shapes(question.statement)
    if shapes is None:
        raise Unproved(f"a direct proof needs fixed alphabets and at most {MAX_ENTRIES} unknowns")

    def prove(branch: Branch) -> None:
        values = {p: branch.symbol(p) for p in statement.parameters}
        free = {
            which: tuple(_distribution(branch, f"{which}[{i}]", columns) for i in range(rows))
            for which, (rows, columns) in shapes.items()
        }
        with branch.reading_the_statement():
            fixed = {o: Scope(values)(node) for o, node in statement.objects.items()}
            scope = Scope(values, _instance(statement, values, free, fixed))
            for node in powers(question):
                scope(node)
            for hypothesis in statement.hypotheses:
                branch.assume(scope.truth(hypothesis))
        if (model := branch.search(violation(question, branch, scope))) is not None:
            solved = {
                which: tuple(tuple(value_at(x.content, model) for x in row) for row in rows)
                for which, rows in free.items()
            }
            points = [{p: r[p] for p in values} for r in readings(branch.field, model)]
            found = [_instance(statement, point, solved, {}) for point in points]
            raise Unproved("z3 could not derive the claim from the definitions", instances=found)

    list(each_case(prove, seconds))
    return Proof({"method": "direct"}, {}, (smt.TRUST,))


def _instance(
    statement: Statement,
    parameters: Mapping[str, Number],
    free: Mapping[str, Any],
    fixed: Mapping[str, Any],
) -> Instance:
    axes = statement.alphabets.axes
    objects = {name: rows if axes[name][1:] else rows[0] for name, rows in free.items()}
    return Instance({**objects, **fixed}, parameters)
