"""A proof by regions, for people: each region's conditions, and its multipliers as formulas."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any

from verify.arithmetic import exp, is_infinite
from verify.checker.induction import cascade_target, fresh_name
from verify.checker.points import Dual
from verify.checker.proofs import SECONDS, Proof
from verify.checker.regions import Bases, Region, read_bases
from verify.checker.symbolic.cases import Branch
from verify.checker.symbolic.logic import all_of, any_of
from verify.errors import Undecidable
from verify.language.parser import parse
from verify.language.syntax import INFINITY, ZERO, Node, apply, name
from verify.results.algebra import Writer, is_logarithm, logarithm
from verify.results.cells import Cell, grouped, survey
from verify.results.conditions import Describer
from verify.results.deciding import in_a_region
from verify.results.document import Block, Line, heading, joined, paragraph
from verify.results.dual_text import Notation
from verify.results.reasons import reason


def region_blocks(proof: Proof) -> Iterator[Block]:
    """The accepted bases are run again in one field, so that the regions can be compared."""
    question = proof.details[0].question
    space, cells = survey(question, Bases(read_bases(proof.document)), SECONDS, lambda _: None)
    numbers = count(1)
    for part in grouped(cells, lambda cell: repr(_infinite(cell))):
        for cell, where, write in _regions(space, part):
            yield heading(f"Region {next(numbers)}")
            yield paragraph(*where)
            yield from _bounds(cell, write)
    assert question.larger
    goal = apply("<" if question.strict else "<=", question.smaller, question.larger)
    yield heading("Conclusion")
    has_multipliers = any(cell.region.vertices for cell in cells)
    yield paragraph(
        "z3 shows that the regions cover every value that the hypotheses allow, ",
        "that each inequality's multiplier is at least 0 in its region, " * has_multipliers,
        "and that each region's bounds imply ", goal, ".",
    )  # fmt: skip
    if proof.tight:
        yield paragraph("In each region the worst case equals the bound, so the claim is tight.")


def step_blocks(proof: Proof) -> Iterator[Block]:
    """The multipliers that bound one more stage of an induction, a bound of 0 last."""
    regions = [found for found in proof.details if isinstance(found, Region)]
    target = cascade_target(regions[0].question) if regions else None
    if target is None:
        return
    before = name(fresh_name("u", regions[0].question))
    sums = [_one_stage(region, {target.formula.text: before}) for region in regions]
    distinct = [found for i, found in enumerate(sums) if found not in sums[:i]]
    yield heading("One more stage")
    yield paragraph(
        "Let ", before, " be the divergence before the stage. An event B after it has the masses "
        "p and q, and under one input at most M and at least m. z3 shows that at every point one "
        "of these sums applies, with multipliers of at least 0, and keeps the invariant.",
    )  # fmt: skip
    for _, blocks in sorted(distinct, key=lambda found: found[0] == ZERO):
        yield from blocks


def _one_stage(region: Region, renamed: Mapping[str, Node]) -> tuple[Node, list[Block]]:
    (vertex,), write = region.vertices, Writer(region.branch.field, {})

    def signed(value: Any) -> tuple[bool, Node]:
        is_negative, size = write.signed(value)
        return is_negative, size.substitute(renamed)

    parameters = region.question.statement.parameters
    notation = Notation(parameters, lambda value: write(value).substitute(renamed), signed)
    dual = Dual(vertex.program, vertex.multipliers, vertex.optimum)
    return write(vertex.optimum), list(notation.sum_of_constraints(dual))


def _infinite(cell: Cell) -> list[Line]:
    values = cell.region.scope.values.items()
    return [
        [apply("==", parse(key)[0], INFINITY if value > 0 else apply("neg", INFINITY))]
        for key, value in values
        if is_infinite(value)
    ]


def _argument(cell: Cell) -> str:
    """Cells with the same argument are one region."""
    region = cell.region
    write = Writer(region.branch.field, {})
    weights = [{k: y for k, y in v.multipliers.items() if not y.is_zero()} for v in region.vertices]
    return repr((weights, list(map(write, region.bounds.values()))))


def _regions(space: Branch, cells: Sequence[Cell]) -> Iterator[tuple[Cell, Line, Writer]]:
    describer = Describer(space, any_of(cell.domain for cell in cells))
    groups = grouped(cells, _argument)
    regions = [any_of(all_of(cell.conditions) for cell in group) for group in groups]
    try:
        described = [list(map(describer.relations, c)) for c in describer.partition(regions)]
    except Undecidable:
        described = None
    for index, (cell, *_) in enumerate(groups):
        write = Writer(space.field, describer.inner_point(cell.condition))
        if described is None:
            yield cell, ["Where these multipliers are optimal."], write
        elif described[index]:
            parts = [[*_infinite(cell), *([r] for r in part)] for part in described[index]]
            where = joined((joined(part, " and ") for part in parts), ", or ")
            yield cell, ["Where ", *where, "."] if where else ["For all allowed values."], write


def _bounds(cell: Cell, write: Writer) -> Iterator[Block]:
    region = cell.region
    notation = Notation(region.question.statement.parameters, write, write.signed)
    for dual in (duals := in_a_region(region)):
        yield from notation.sum_of_constraints(dual)
    for target in region.question.targets:
        formula, _, _, negated = target
        if formula.text in region.bounds:
            value = region.bounds[formula.text]
            bound = logarithm(write(exp(value))) if is_logarithm(formula) else write(value)
            opening = ["So "] if duals else reason(target, region, write)
            yield paragraph(*opening, apply(">=" if negated else "<=", formula, bound), ".")
