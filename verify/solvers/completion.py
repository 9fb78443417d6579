"""Fit a candidate to a statement: its fixed objects, its alphabet sizes, and nothing more."""

from collections.abc import Sequence
from typing import Any

from flint import fmpq

from verify.errors import TooLarge
from verify.language.alphabets import size_of
from verify.language.statement import Statement
from verify.language.syntax import SIZES
from verify.model.divergences import Matrix
from verify.model.instance import Instance, is_matrix, stages_of, with_letters, with_stages

_MAX_LETTERS = 10_000  # that are written out


def completed(statement: Statement, instance: Instance) -> Instance:
    """The instance with the objects that the statement fixes or needs, and only those."""
    alphabets, scope = statement.alphabets, statement.scope(instance.parameters)
    wanted = {which: int(scope(node)) for which in SIZES if (node := statement.size(which))}
    if alphabets.may_merge_inputs:
        instance = _widened(instance, wanted.get("inputs", 2))
    if not alphabets.axes:
        return Instance(parameters=instance.parameters)
    if statement.lists_inputs:
        instance = instance.expanded() if instance.objects else Instance({}, instance.parameters)
    instance = instance.with_objects(scope.instance.objects)
    sizes = _Sizes({**wanted, **alphabets.sizes_in(instance)})
    objects = {}
    for name, axes in alphabets.axes.items():
        shape = [size_of(alphabet, sizes, lambda node: int(scope(node))) for alphabet in axes]
        found = instance.objects.get(name) or _uniform(shape, instance.counts)
        is_narrow = axes[1:] == (alphabets.sizes["outputs"],) and name not in statement.objects
        objects[name] = _with_outputs(found, wanted.get("outputs", 0)) if is_narrow else found
    return Instance(objects, instance.parameters, instance.counts)


class _Sizes(dict[str, int]):
    def __missing__(self, alphabet: str) -> int:
        return 2


def _uniform(shape: Sequence[int], counts: Sequence[int] | None) -> Any:
    if (height := len(counts) if counts else shape[0]) > _MAX_LETTERS:
        raise TooLarge(f"an alphabet is written out up to {_MAX_LETTERS} letters")
    if len(shape) == 1:
        return (fmpq(1, sum(counts) if counts else height),) * height
    width = shape[1] if shape[1] <= _MAX_LETTERS else 2
    return ((fmpq(1, width),) * width,) * height


def _widened(instance: Instance, inputs: int) -> Instance:
    """Add massless copies of the last input, until there are enough."""
    counts = tuple(instance.multiplicities())
    if not counts:
        return Instance({}, instance.parameters, (inputs - 1, 1) if inputs > 2 else None)
    if (missing := inputs - sum(counts)) <= 0:
        return instance

    def longer(found: Any) -> Any:
        return (*found, found[-1] if is_matrix(found) else fmpq(0))

    objects = {name: with_letters(x, longer) for name, x in instance.objects.items()}
    return Instance(objects, instance.parameters, (*counts, missing))


def _with_outputs(matrix: Matrix, outputs: int) -> Matrix:
    """With the last output split, until there are enough."""
    if not 1 < (parts := outputs - len(matrix[0]) + 1) <= _MAX_LETTERS:
        return matrix
    *earlier, last = stages_of(matrix)
    split = tuple((*row[:-1], *[row[-1] / parts] * parts) for row in last)
    return with_stages(matrix, [*earlier, split])
