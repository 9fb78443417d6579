"""Check an instance against a statement, from the definitions and with no reduction."""

from contextlib import suppress

from flint import fmpq

from verify.arithmetic import Number, is_infinite, total
from verify.arithmetic.ordered import Ordered
from verify.errors import Rejected, Undecidable, Undefined
from verify.language.evaluate import Scope
from verify.language.statement import Statement
from verify.language.syntax import SIZES, Node
from verify.model.channels import cascade, dot
from verify.model.divergences import Matrix, Vector
from verify.model.instance import Instance


def admit(statement: Statement, instance: Instance) -> Scope:
    """The scope of an instance that meets every hypothesis, and on which the goals are defined."""
    try:
        _check_objects(statement, instance)
        _check_sizes(statement, instance)
        instance = instance.expanded() if _meets_a_list(statement, instance) else instance
        scope = Scope(_parameter_values(statement, instance), instance)
        _check_definitions(statement, instance, scope)
        for hypothesis in statement.hypotheses:
            _require(scope.satisfies(hypothesis), f"breaks the hypothesis {hypothesis.text[:200]}")
        for goal in statement.goals:
            scope.require_defined(goal.args if statement.is_claim else (goal,))
    except (Undefined, Undecidable) as error:
        raise Rejected(f"the witness cannot be evaluated: {error}") from error
    return scope


def broken_goal(statement: Statement, scope: Scope) -> Node | None:
    """A relation of the claim that is certainly false on an admitted instance."""
    for goal in statement.goals:
        with suppress(Undecidable):
            if not scope.truth(goal):
                return goal
    return None


def _require(condition: bool, complaint: str) -> None:
    if not condition:
        raise Rejected(f"the witness {complaint}")


def _is_exact(value: Number) -> bool:
    return isinstance(value, fmpq | Ordered) and not is_infinite(value)


def _sizes(instance: Instance) -> dict[str, fmpq]:
    sizes = {"inputs": sum(instance.multiplicities), "outputs": len((instance.K or [()])[0])}
    return {which: fmpq(size) for which, size in sizes.items() if size}


def _check_sizes(statement: Statement, instance: Instance) -> None:
    sizes = _sizes(instance)
    for which in SIZES:
        if size := statement.size(which):
            _require(which in sizes, f"has no {which}")
            fits = size.op == "name" or size.value == sizes[which]
            _require(fits, f"has the wrong value of {which}")


def _meets_a_list(statement: Statement, instance: Instance) -> bool:
    """Whether a list in the statement may tell apart the inputs that the instance has merged."""
    if not instance.counts:
        return False
    lists = (node for f in statement.formulas for node in f.walk() if node.op == "list")
    return sum(instance.counts) in (len(node.args) for node in lists)


def _parameter_values(statement: Statement, instance: Instance) -> dict[str, Number]:
    offered = {**instance.parameters, **_sizes(instance)}
    for parameter in statement.parameters:
        _require(_is_exact(offered.get(parameter)), f"has no exact value for {parameter}")
    return {parameter: offered[parameter] for parameter in statement.parameters}


def _check_definitions(statement: Statement, instance: Instance, scope: Scope) -> None:
    """Defined names have finite values, and whatever the instance says of them is right."""
    values = {key: scope(formula) for key, formula in statement.definitions.items()}
    scope.require_defined(statement.definitions.values())
    for key, value in (values | dict(scope.values)).items():
        _require(not is_infinite(value), f"makes {key} infinite")
        for stated in (instance.parameters, _sizes(instance)):
            _require(key not in stated or stated[key] == value, f"has the wrong value of {key}")


def _check_objects(statement: Statement, instance: Instance) -> None:
    for which in statement.mentions:
        _require(getattr(instance, which) is not None, f"has no {which}")
    counts = instance.multiplicities
    _require(all(type(n) is int and n >= 1 for n in counts), "has a count that is not positive")
    _require(all(size >= 2 for size in _sizes(instance).values()), "has an alphabet of one letter")
    for masses in (instance.P, instance.Q):
        if masses is not None:
            _require(len(masses) == len(counts), "has a distribution of the wrong length")
            _check_entries(masses)
            _require(dot(counts, masses) == 1, "has a distribution that does not sum to 1")
    if instance.K is not None:
        _check_stochastic(instance.K, len(counts))
    height = len(counts)
    for stage in instance.stages:
        _check_stochastic(stage, height)
        height = len(stage[0])
    if instance.stages:
        product = [tuple(row) for row in cascade(instance.stages)]
        _require(product == [tuple(row) for row in instance.K or ()], "is not its stages' product")


def _check_entries(vector: Vector) -> None:
    _require(all(_is_exact(x) and x >= 0 for x in vector), "has a negative or inexact entry")


def _check_stochastic(matrix: Matrix, height: int) -> None:
    _require(len(matrix) == height > 0, "has a matrix with the wrong number of rows")
    for row in matrix:
        _require(len(row) == len(matrix[0]), "has rows of different lengths")
        _check_entries(row)
        _require(total(row) == 1, "has a row that does not sum to 1")
