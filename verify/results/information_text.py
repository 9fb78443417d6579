"""The multipliers of a capacity, and of the worst pair of inputs, as arguments."""

from collections.abc import Iterator

from verify.checker.points import Dual
from verify.language.syntax import apply, name
from verify.reductions.capacity import CapacityProgram, output
from verify.reductions.two_inputs import TwoInputProgram
from verify.results.document import Block, joined, listed, paragraph
from verify.results.dual_text import short
from verify.results.pair_text import limit_line, written_terms

_MOST_SHOWN = 8  # weights


def capacity_blocks(program: CapacityProgram, dual: Dual) -> Iterator[Block]:
    outputs = len(program.rows[0])
    weights = [short(dual.multipliers.get(output(y), 0)) for y in range(outputs)[:_MOST_SHOWN]]
    rest = [name("...")] * (outputs > _MOST_SHOWN)
    yield paragraph(
        "Give the outputs the weights ", apply("==", name("R"), apply("list", *weights, *rest)),
        ". For each row of K, its KL divergence to R, plus the sum of R less 1, is at most ",
        short(dual.bound), ".",
    )  # fmt: skip


def two_input_blocks(program: TwoInputProgram, dual: Dual) -> Iterator[Block]:
    posed, found = program.posed, dual.multipliers
    rows = [limit_line(weight, posed.limits[key]) for key, weight in found.items()]
    two = joined(([apply("list", *map(short, row))] for row in posed.rows[:2]), " and ")
    yield paragraph("Let p and q be a letter's masses under P and Q. Over the inputs,")
    yield listed(rows)
    yield paragraph(
        "Subtract these sums from that of ", written_terms(posed.gain), " over the outputs. With P "
        "and Q on ", *(["any two rows of K"] if posed.rows[2:] else ["the rows ", *two]),
        ", the difference is at most ", short(dual.bound - posed.sum_of_bounds(found)),
        ". Ball arithmetic shows it on finitely many squares of the two free masses: by a tangent "
        "plane to the concave part, and by the corners for the convex part.",
    )  # fmt: skip
    yield paragraph("So the sum over the outputs is at most ", short(dual.bound), ".")


def priced_blocks(dual: Dual) -> Iterator[Block]:
    if isinstance(dual.program, CapacityProgram):
        yield from capacity_blocks(dual.program, dual)
    elif isinstance(dual.program, TwoInputProgram):
        yield from two_input_blocks(dual.program, dual)
