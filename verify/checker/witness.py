"""Check an instance against a statement, from the definitions and with no reduction."""

from contextlib import suppress
from typing import Any

from flint import fmpq

from verify.arithmetic import Number, is_infinite, total
from verify.arithmetic.ordered import Ordered
from verify.errors import Rejected, Undecidable, Undefined
from verify.language.alphabets import size_of
from verify.language.evaluate import Scope
from verify.language.statement import Statement
from verify.language.syntax import SIZES, Node
from verify.model.channels import cascade, dot
from verify.model.divergences import Matrix, Vector
from verify.model.instance import Cascade, Instance, is_matrix

_MAX_WRITTEN_OUT = 100_000  # inputs


def admit(statement: Statement, instance: Instance) -> Scope:
    """The scope of an instance that meets every hypothesis, and on which the goals are defined."""
    try:
        instance = _checked_objects(statement, instance)
        sizes = _checked_sizes(statement, instance)
        if instance.counts and statement.lists_inputs:
            _require(sum(instance.counts) <= _MAX_WRITTEN_OUT, "has too many inputs to write out")
            instance = instance.expanded()
        scope = Scope(_parameter_values(statement, instance, sizes), instance)
        _check_definitions(statement, scope, sizes)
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


def _is_exact(value: Number | None) -> bool:
    return isinstance(value, fmpq | Ordered) and not is_infinite(value)


def _whole(value: Any, name: str) -> int:
    _require(isinstance(value, fmpq) and value.q == 1 and value >= 1, f"has no whole {name}")
    return int(value)


def _checked_sizes(statement: Statement, instance: Instance) -> dict[str, fmpq]:
    """`inputs` and `outputs`, where an object has them, once every object fits its alphabets."""
    alphabets, named = statement.alphabets, statement.alphabets.sizes_in(instance)

    def times(node: Node) -> int:
        return _whole(instance.parameters.get(node.text) if node.names else node.value, node.text)

    sizes: dict[str, fmpq] = {}
    for name, axes in alphabets.axes.items():
        for alphabet, size in zip(axes, instance.shape(name), strict=True):
            _require(size >= 2, "has an alphabet of one letter")
            _require(size == size_of(alphabet, named, times), f"has a {name} of the wrong size")
            sizes |= {which: fmpq(size) for which in SIZES if alphabets.sizes[which] == alphabet}
    for which in SIZES:
        if wanted := statement.size(which):
            _require(which in sizes or isinstance(alphabets.sizes[which], int), f"has no {which}")
            size = sizes.setdefault(which, alphabets.sizes[which])
            _require(wanted.op == "name" or wanted.value == size, f"has the wrong value of {which}")
    return sizes


def _parameter_values(
    statement: Statement, instance: Instance, sizes: dict[str, fmpq]
) -> dict[str, Number]:
    offered = {**instance.parameters, **sizes}
    for parameter in statement.parameters:
        _require(_is_exact(offered.get(parameter)), f"has no exact value for {parameter}")
        if parameter in statement.integers:
            _whole(offered[parameter], parameter)
    return {parameter: offered[parameter] for parameter in statement.parameters}


def _check_definitions(statement: Statement, scope: Scope, sizes: dict[str, fmpq]) -> None:
    """Defined names have finite values, and whatever the instance says of them is right."""
    values = {key: scope(formula) for key, formula in statement.definitions.items()}
    scope.require_defined(statement.definitions.values())
    for key, value in (values | dict(scope.values)).items():
        _require(not is_infinite(value), f"makes {key} infinite")
        for stated in (scope.instance.parameters, sizes):
            _require(key not in stated or stated[key] == value, f"has the wrong value of {key}")


def _checked_objects(statement: Statement, instance: Instance) -> Instance:
    """The instance with the objects that the statement has, each of them stochastic."""
    counts = instance.counts or ()
    _require(all(type(n) is int and n >= 1 for n in counts), "has a count that is not positive")
    for name, axes in statement.alphabets.axes.items():
        found = instance.objects.get(name) or ()
        _require(bool(found) and is_matrix(found) == (len(axes) == 2), f"has no {name}")
        weights = instance.multiplicities(name)
        if is_matrix(found):
            _check_mechanism(found, len(weights))
        else:
            _require(len(found) == len(weights), "has a distribution of the wrong length")
            _check_entries(found)
            _require(dot(weights, found) == 1, "has a distribution that does not sum to 1")
    objects = {name: instance[name] for name in statement.alphabets.axes}
    return Instance(objects, instance.parameters, instance.counts if objects else None)


def _check_mechanism(matrix: Matrix, height: int) -> None:
    _check_stochastic(matrix, height)
    if isinstance(matrix, Cascade):
        _require(bool(matrix.stages), "has a cascade of no stages")
        for stage in matrix.stages:
            _check_stochastic(stage, height)
            height = len(stage[0])
        product = [tuple(row) for row in cascade(matrix.stages)]
        _require(product == [tuple(row) for row in matrix], "is not its stages' product")


def _check_entries(vector: Vector) -> None:
    _require(all(_is_exact(x) and x >= 0 for x in vector), "has a negative or inexact entry")


def _check_stochastic(matrix: Matrix, height: int) -> None:
    _require(len(matrix) == height > 0, "has a matrix with the wrong number of rows")
    for row in matrix:
        _require(len(row) == len(matrix[0]), "has rows of different lengths")
        _check_entries(row)
        _require(total(row) == 1, "has a row that does not sum to 1")
