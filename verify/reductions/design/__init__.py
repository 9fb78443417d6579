"""The best mechanism of a class, for inputs whose distributions are known."""

from collections.abc import Mapping

from flint import fmpq

from verify.arithmetic import Number, log, minimum, total
from verify.errors import Undecidable
from verify.language.syntax import ZERO, K, Node
from verify.privacy.cones.cone import PriorPmlCone
from verify.privacy.cones.divergence import RowDivergence
from verify.privacy.guarantee import BetweenAllRows
from verify.reductions.design import ceiling, objectives, prices, variance
from verify.reductions.design.columns import column_programs, separable
from verify.reductions.design.losses import loss_programs
from verify.reductions.design.privacy import classes, is_class
from verify.reductions.design.task import Task
from verify.reductions.facts import Facts
from verify.reductions.reduction import Maximise, Reduction, Value
from verify.reductions.terms import from_sum, is_divergence

_COLUMN_LEMMAS = {
    "column-rays": "An f-divergence and the mutual information are sums of a convex, homogeneous "
    "function of the columns, so prices that cover every ray of the class bound them."
}
_DIVERGENCE_LEMMAS = {
    "likelihood-order": "Under LDP, inputs of equal likelihood ratio may be merged, and spreading "
    "the ratios can only help. With delta = 0, columns high on consecutive ratios suffice."
}
_LOSS_LEMMAS = {"linear-loss": "A loss and the privacy classes are linear in the entries of K."}
_TANGENT_LEMMAS = {"tangents": "A convex term is at least each of its tangents."}


def task_of(target: Node, facts: Facts, value: Value) -> Task:
    objective = objectives.objective(target, facts, value)
    if isinstance(objective, objectives.Loss):
        inputs = len(objective.costs)
        return _covered(Task(objective, classes(facts, value, inputs), inputs, None))
    inputs = len(objective.p)
    usable = classes(facts, value, inputs, neighbours=False)
    return _covered(Task(objective, usable, inputs, _most_outputs(facts, value)))


def _most_outputs(facts: Facts, value: Value) -> int | None:
    if (size := facts.outputs) is None:
        return None
    if type(outputs := value(size)) is not fmpq:
        raise Undecidable("a design needs a number of outputs")
    return int(outputs)


def _covered(task: Task) -> Task:
    """PML under a prior leaves the inputs of no mass free, but its cone binds them too.

    That costs nothing if the objective ignores them: their rows may be replaced by the output
    distribution, which lies in the cone. A loss takes all its classes at once, so it must have one.
    An estimate must be unbiased at every input.
    """
    objective = task.objective
    masses = [objective.p, *([objective.q] if isinstance(objective, objectives.Divergence) else [])]
    is_coupled = isinstance(objective, objectives.Loss) and len(task.classes) > 1
    is_coupled |= isinstance(objective, objectives.Variance)
    for cone in (privacy for privacy in task.classes if isinstance(privacy, PriorPmlCone)):
        for x in (x for x, weight in enumerate(cone.weights) if not weight):
            if is_coupled or any(p is None or p[x] for p in masses):
                raise Undecidable(
                    f"the prior of prior_pml has mass 0, which leaves input {x + 1} free"
                )
    return task


def _is_known(target: Node, facts: Facts, neighbours: bool = False) -> bool:
    if K.text in facts.objects or set(facts.parameters) - {"outputs"}:
        return False
    if any(quantity == bound for quantity, bound in facts.upper):  # a level, which is not known
        return False
    has_class = any(is_class(fact, facts, neighbours) for fact in facts.upper)
    return has_class and objectives.data(target, facts) is not None


def _is_loss(target: Node) -> bool:
    return target.op in ("neg", "loss") and not objectives.is_variance(target)


def _column_bound(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
    """Revealing the input is best of all, and m outputs carry at most log m."""
    task = task_of(target, facts, value)
    bounds = [*map(maximise, column_programs(task)), total(separable(task).revealed())]
    if target.op == "MI":
        polyhedral = (c for c in task.classes if not isinstance(c, RowDivergence))
        bounds += (ceiling.information_ceiling(separable(task).p, c) for c in polyhedral)
        bounds += [log(task.outputs)] if task.outputs else []
    return from_sum(target, value, minimum(*bounds))


def _loss_bound(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
    return minimum(*map(maximise, loss_programs(task_of(target, facts, value))))


def _variance_bound(target: Node, facts: Facts, value: Value, maximise: Maximise) -> Number:
    return minimum(*map(maximise, variance.variance_programs(task_of(target, facts, value))))


def _of_classes(target: Node, facts: Facts) -> Mapping[str, str]:
    leaks = prices.LEMMAS if any(ldp.delta != ZERO for ldp in facts.of(BetweenAllRows)) else {}
    is_curved = _is_loss(target) and any(q.op == "between_rows" for q, _ in facts.upper)
    return leaks | (_TANGENT_LEMMAS if is_curved else {})


REDUCTIONS = (
    Reduction(
        "known queries",
        variance.LEMMAS,
        lambda target, facts: objectives.is_variance(target) and _is_known(target, facts),
        _variance_bound,
        further_lemmas=_of_classes,
        caps_outputs=True,
    ),
    Reduction(
        "known prior",
        _COLUMN_LEMMAS | ceiling.LEMMAS,
        lambda target, facts: target.op == "MI" and _is_known(target, facts),
        _column_bound,
        further_lemmas=_of_classes,
        caps_outputs=True,
    ),
    Reduction(
        "known costs",
        _LOSS_LEMMAS,
        lambda target, facts: _is_loss(target) and _is_known(target, facts, neighbours=True),
        _loss_bound,
        further_lemmas=_of_classes,
        caps_outputs=True,
    ),
    Reduction(
        "known pair",
        _COLUMN_LEMMAS | _DIVERGENCE_LEMMAS,
        lambda target, facts: is_divergence(target) and _is_known(target, facts),
        _column_bound,
        further_lemmas=_of_classes,
        caps_outputs=True,
    ),
)
