"""Programs over the mechanism's entries, for a loss. They maximise minus the loss.

Under one cone, prices alpha for the rows are a whole dual. A guess y gains sum_x K(y|x) g_xy over
its price, where g_xy = -P(x) L_xy - alpha_x. Its column is at most one unit of rays, so it gains no
more than the heaviest ray. The worst input loses at least as much as any prior over the inputs.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from flint import fmpq

from verify.arithmetic import INF, Number, below, total
from verify.errors import Undecidable
from verify.privacy.cones.cone import Cone
from verify.privacy.cones.divergence import RowDivergence
from verify.privacy.cones.pairwise import PairwiseDp
from verify.reductions.design.objectives import Loss
from verify.reductions.design.prices import cone_of, has_cone, leaked, row_prices, row_sums
from verify.reductions.design.privacy import Privacy
from verify.reductions.design.task import DesignProgram, Task, loss_name
from verify.reductions.facts import with_number
from verify.reductions.program import Constraint, Linear, Multipliers
from verify.reductions.rays import row_name

_SMALL = 30  # entries; up to here a listed program is solved exactly
_MOST_ROWS = 16_000  # of a listed program, where columns can be priced instead
MAX_ROWS = 150_000
WORST = "the worst loss above the least cost"


def entry_name(x: int, y: int) -> str:
    return f"K({y + 1}|{x + 1})"


def loss_of(task: Task) -> Loss:
    assert isinstance(task.objective, Loss)
    return task.objective


def privacy_rows(classes: Sequence[Privacy], guesses: int) -> int:
    """About how many constraints a listed program has."""
    return guesses * sum(
        2 * c.inputs if isinstance(c, Cone) else c.count * len(c.lines) for c in classes
    )


def loss_programs(whole: Task) -> Iterator[DesignProgram]:
    guesses, classes = len(loss_of(whole).costs[0]), whole.classes
    rows = privacy_rows(classes, guesses)
    if not all(map(has_cone, classes)):
        if rows > MAX_ROWS:
            raise Undecidable(f"it has {rows} privacy constraints, and the limit is {MAX_ROWS}")
        yield listed(whole)
    elif len(classes) == 1 and isinstance(classes[0], Cone):
        yield listed(whole) if whole.inputs * guesses <= _SMALL else _priced(whole, classes[0])
    else:
        yield from [listed(whole)] if rows <= _MOST_ROWS else (_priced(whole, c) for c in classes)


def listed(task: Task) -> DesignProgram:
    loss = loss_of(task)
    names = [[entry_name(x, y) for y in range(len(row))] for x, row in enumerate(loss.costs)]
    rows = [
        Constraint(row_name(x), Linear(dict.fromkeys(row, 1), -1), True)
        for x, row in enumerate(names)
    ]
    for number, privacy in enumerate(task.classes):
        mark = "'" * number
        if isinstance(privacy, Cone):
            rows += _cone_rows(privacy, names, mark)
        else:
            rows += _pair_rows(privacy, names, mark)
    ceilings = {v: fmpq(1) for row in rows for v in row.excess.coefficients}
    objective, more = _objective(loss, names)
    if more:
        ceilings[WORST] = max(map(max, loss.costs)) - min(map(min, loss.costs))
    inputs = range(task.inputs)
    return DesignProgram(objective, rows + more, ceilings, task, task, inputs)


def _objective(loss: Loss, names: list[list[str]]) -> tuple[Linear, list[Constraint]]:
    rows = [dict(zip(*pair, strict=True)) for pair in zip(names, loss.costs, strict=True)]
    if loss.p is not None:
        weighted = zip(loss.p, rows, strict=True)
        return Linear({v: -mass * cost for mass, row in weighted for v, cost in row.items()}), []
    least = min(map(min, loss.costs))
    limits = [
        Constraint(loss_name(x), Linear({**row, WORST: -1}, -least)) for x, row in enumerate(rows)
    ]
    return Linear({WORST: -1}, -least), limits


def _cone_rows(cone: Cone, names: list[list[str]], mark: str) -> Iterator[Constraint]:
    for y, column in enumerate(zip(*names, strict=True), start=1):
        top, bottom = f"max{mark} of column {y}", f"min{mark} of column {y}"
        for entry in column:
            yield Constraint(f"{entry} <= {top}", Linear({entry: 1, top: -1}))
            yield Constraint(f"{bottom} <= {entry}", Linear({bottom: 1, entry: -1}))
        floor = {entry: -w for entry, w in zip(column, cone.weights, strict=True) if w}
        excess = Linear({top: cone.b, bottom: sum(cone.weights) - 1, **floor})
        yield Constraint(f"privacy{mark} of column {y}", excess)


def _pair_rows(
    pairs: PairwiseDp | RowDivergence, names: list[list[str]], mark: str
) -> Iterator[Constraint]:
    for x, z in pairs.ordered():
        entries = list(zip(names[x], names[z], strict=True))
        excesses = [f"excess{mark} of {mine} over {theirs}" for mine, theirs in entries]
        for (mine, theirs), excess in zip(entries, excesses, strict=True):
            allowed = {excess: -1} if pairs.delta else {}
            for n, (u, v) in enumerate(pairs.lines):
                label = with_number(f"the {excess}", n)
                yield Constraint(label, Linear({mine: u, theirs: v, **allowed}))
        if pairs.delta:
            summed = Linear(dict.fromkeys(excesses, 1), -pairs.delta)
            yield Constraint(f"privacy{mark} of {x + 1} against {z + 1}", summed)


def _priced(whole: Task, privacy: Privacy) -> DesignProgram:
    part, rows = replace(whole, classes=(privacy,)), row_sums(whole.inputs)
    if loss_of(whole).p is None:
        rows += [
            Constraint(loss_name(x), Linear({f"loss of {x + 1}": 1, "the worst loss": -1}))
            for x in range(whole.inputs)
        ]
    inputs = range(whole.inputs)
    return DesignProgram.unlisted(rows, whole, part, inputs, partial(_price, part))


def _price(part: Task, multipliers: Multipliers) -> Number:
    loss, privacy = loss_of(part), part.classes[0]
    prior = loss.p or [below(multipliers.get(loss_name(x), 0)) for x in range(part.inputs)]
    prices, cone = row_prices(multipliers, part.inputs), cone_of(privacy)
    gains = [
        [-mass * cost - price for cost in row]
        for mass, price, row in zip(prior, prices, loss.costs, strict=True)
    ]
    by_guess = (cone.heaviest(column).dot(column) for column in zip(*gains, strict=True))
    bound = total(prices) + total(gain for gain in by_guess if gain > 0)
    if leak := leaked(privacy):
        bound += leak * total(max(0, *row) for row in gains)
    return bound / mass if (mass := total(prior)) > 0 else INF
