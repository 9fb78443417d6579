"""A proof by calculus, for people: what the reductions leave in each case, and its argument."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from verify.checker.calculus.reduced import RealStatement
from verify.checker.proofs import Proof
from verify.checker.regions import Region
from verify.checker.symbolic.logic import TRUE
from verify.language.syntax import apply
from verify.results.algebra import Writer
from verify.results.calculus.argument import ALGEBRA, argument_blocks
from verify.results.deciding import in_a_region, throughout
from verify.results.document import Block, heading, joined, paragraph
from verify.results.dual_text import Notation
from verify.results.reasons import reason

OTHER_CASES = (
    "z3 shows that these cases cover every value that the hypotheses allow, apart from those at "
    "which it shows the claim directly, as where a side is infinite."
)


def calculus_blocks(proof: Proof) -> Iterator[Block]:
    argued = [case for case in proof.details if case.account]
    yield from case_blocks(argued, lambda case: argument_blocks(case.account, case.statement.goal))
    if len(argued) != 1 or len(proof.details) > 1:
        yield from (heading("Conclusion"), paragraph(OTHER_CASES))
    if argued:
        yield paragraph(ALGEBRA)


def case_blocks(cases: Sequence[Any], argue: Callable[[Any], Iterable[Block]]) -> Iterator[Block]:
    """The new names, and then each case that reads differently from those before it."""
    meanings = {new: old for case in cases for new, old in case.statement.meanings.items()}
    texts = ([*_reduction_blocks(case.region, case.statement), *argue(case)] for case in cases)
    distinct = list({repr(blocks): blocks for blocks in texts}.values())
    yield heading("Proof")
    if meanings:
        names = ([apply("==", *both)] for both in meanings.items())
        yield paragraph("Write ", *joined(names, " and "), ".")
    for position, blocks in enumerate(distinct, 1):
        yield from [heading(f"Case {position}")] * (len(distinct) > 1) + blocks


def _reduction_blocks(region: Region, statement: RealStatement) -> Iterator[Block]:
    point = throughout(region, lambda: region.branch.find(TRUE)) if statement.bounds else None
    write = Writer(region.branch.field, point or {})
    notation = Notation(region.question.statement.parameters, write, write.signed)
    for dual in (duals := in_a_region(region)):
        yield from notation.sum_of_constraints(dual)
    targets = {target.formula: target for target in region.question.targets}
    for bound in statement.bounds:
        opening = ["So "] if duals else reason(targets[bound.args[0]], region, write)
        yield paragraph(*opening, bound, ".")
