"""The best mechanism of a class, for inputs whose distributions are known."""

from collections.abc import Iterator, Mapping, Sequence

from flint import fmpq

from verify.arithmetic import Number, log, minimum, total
from verify.errors import Undecidable
from verify.language.syntax import ZERO, Node
from verify.model.instance import Instance
from verify.privacy.cones.cone import PriorPmlCone
from verify.reductions.design import ceiling, objectives, prices
from verify.reductions.design.columns import column_programs, separable
from verify.reductions.design.losses import loss_programs
from verify.reductions.design.privacy import classes, is_class
from verify.reductions.design.task import Designed, Task
from verify.reductions.facts import Facts
from verify.reductions.program import Solution
from verify.reductions.reduction import Maximise, Reduction, Value
from verify.reductions.terms import from_sum

_COLUMN_LEMMAS = {
    "column-rays": "An f-divergence and the mutual information are sums of a convex, homogeneous "
    "function of the columns, so prices that cover every ray of the class bound them."
}
_DIVERGENCE_LEMMAS = {
    "likelihood-order": "Under LDP, inputs of equal likelihood ratio may be merged, and spreading "
    "the ratios can only help. With delta = 0, columns high on consecutive ratios suffice."
}
_LOSS_LEMMAS = {"linear-loss": "A loss and the privacy classes are linear in the entries of K."}


def task_of(target: Node, facts: Facts, value: Value) -> Task:
    statement = facts.statement
    objective = objectives.objective(target, statement, value)
    if isinstance(objective, objectives.Loss):
        inputs = len(objective.costs)
        return _covered(Task(objective, classes(facts, value, inputs), inputs, None))
    inputs = len(objective.p)
    usable = classes(facts, value, inputs, neighbours=False)
    return _covered(Task(objective, usable, inputs, _most_outputs(facts, value)))


def _most_outputs(facts: Facts, value: Value) -> int | None:
    if (size := facts.statement.size("outputs")) is None:
        return None
    if type(outputs := value(size)) is not fmpq:
        raise Undecidable("a design needs a number of outputs")
    return int(outputs)


def _covered(task: Task) -> Task:
    """PML under a prior leaves the inputs of no mass free, but its cone binds them too.

    That costs nothing if the objective ignores them: their rows may be replaced by the output
    distribution, which lies in the cone. A loss takes all its classes at once, so it must have one.
    """
    objective = task.objective
    masses = [objective.p, *([objective.q] if isinstance(objective, objectives.Divergence) else [])]
    is_coupled = isinstance(objective, objectives.Loss) and len(task.classes) > 1
    for cone in (privacy for privacy in task.classes if isinstance(privacy, PriorPmlCone)):
        for x in (x for x, weight in enumerate(cone.weights) if not weight):
            if is_coupled or any(p is None or p[x] for p in masses):
                raise Undecidable(
                    f"the prior of prior_pml has mass 0, which leaves input {x + 1} free"
                )
    return task


def _is_known(target: Node, facts: Facts, neighbours: bool = False) -> bool:
    statement = facts.statement
    if "K" in statement.objects or set(statement.parameters) - {"outputs"}:
        return False
    if any(quantity == bound for quantity, bound in facts.upper):  # a level, which is not known
        return False
    has_class = any(is_class(fact, statement, neighbours) for fact in facts.upper)
    return has_class and objectives.data(target, statement) is not None


def _is_loss(target: Node) -> bool:
    return target.op in ("neg", "loss")


def _column_bound(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
    """Revealing the input is best of all, and m outputs carry at most log m."""
    task = task_of(target, facts, value)
    bounds = [*map(maximise, column_programs(task)), total(separable(task).revealed())]
    if target.op == "MI":
        bounds += (ceiling.information_ceiling(separable(task).p, c) for c in task.classes)
        bounds += [log(task.outputs)] if task.outputs else []
    return from_sum(target, value, minimum(*bounds))


def _loss_bound(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
    return minimum(*map(maximise, loss_programs(task_of(target, facts, value))))


def _witnesses(
    target: Node, facts: Facts, value: Value, solutions: Sequence[Solution]
) -> Iterator[Instance]:
    return (Instance(K=s.matrix) for s in solutions if isinstance(s, Designed) and s.matrix)


def _with_delta(target: Node, facts: Facts) -> Mapping[str, str]:
    return prices.LEMMAS if any(ldp.delta != ZERO for ldp in facts.ldp) else {}


DESIGN_REDUCTIONS = (
    Reduction(
        "known prior",
        _COLUMN_LEMMAS | ceiling.LEMMAS,
        lambda target, facts: target.op == "MI" and _is_known(target, facts),
        _column_bound,
        _witnesses,
        further_lemmas=_with_delta,
    ),
    Reduction(
        "known costs",
        _LOSS_LEMMAS,
        lambda target, facts: _is_loss(target) and _is_known(target, facts, neighbours=True),
        _loss_bound,
        _witnesses,
        further_lemmas=_with_delta,
    ),
    Reduction(
        "known pair",
        _COLUMN_LEMMAS | _DIVERGENCE_LEMMAS,
        lambda target, facts: not _is_loss(target) and _is_known(target, facts),
        _column_bound,
        _witnesses,
        further_lemmas=_with_delta,
    ),
)
