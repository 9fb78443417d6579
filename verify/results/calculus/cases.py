"""A proof by calculus, for people: what the reductions leave in each case, and its argument."""

from collections.abc import Iterator

from verify.checker.calculus.reduced import RealStatement
from verify.checker.proofs import Proof
from verify.checker.regions import Region
from verify.language.syntax import apply
from verify.results.algebra import Writer
from verify.results.calculus.argument import ALGEBRA, argument_blocks
from verify.results.deciding import in_a_region
from verify.results.document import Block, heading, joined, paragraph
from verify.results.dual_text import Notation
from verify.results.reasons import reason

OTHER_CASES = (
    "z3 shows that these cases cover every value that the hypotheses allow, apart from those at "
    "which it shows the claim directly, as where a side is infinite."
)


def calculus_blocks(proof: Proof) -> Iterator[Block]:
    argued = [case for case in proof.details if case.account]
    for position, case in enumerate(argued, 1):
        yield heading("Proof" if len(argued) == 1 else f"Case {position}")
        yield from reduction_blocks(case.region, case.statement)
        yield from argument_blocks(case.account, case.statement.goal)
    if len(argued) != 1 or len(proof.details) > 1:
        yield from (heading("Conclusion"), paragraph(OTHER_CASES))
    if argued:
        yield paragraph(ALGEBRA)


def reduction_blocks(region: Region, statement: RealStatement) -> Iterator[Block]:
    write = Writer(region.branch.field, {})
    notation = Notation(region.question.statement.parameters, write, write.signed)
    for dual in (duals := in_a_region(region)):
        yield from notation.sum_of_constraints(dual)
    targets = {target.formula: target for target in region.question.targets}
    for bound in statement.bounds:
        opening = ["So "] if duals else reason(targets[bound.args[0]], region, write)
        yield paragraph(*opening, bound, ".")
    if statement.meanings:
        names = ([apply("==", new, quantity)] for new, quantity in statement.meanings.items())
        yield paragraph("Write ", *joined(names, " and "), ".")
