"""One concrete situation: values for the parameters, and a distribution or matrix for each name."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

from verify.arithmetic import Number
from verify.model.channels import cascade
from verify.model.divergences import Matrix, Vector


class Cascade(tuple[Vector, ...]):
    """A matrix that is known as the product of its `stages`."""

    stages: Sequence[Matrix]

    def __new__(cls, stages: Sequence[Matrix], rows: Matrix | None = None) -> Self:
        """`rows` is what a certificate says the product is. The checker compares the two."""
        product = super().__new__(cls, cascade(stages) if rows is None else rows)
        product.stages = tuple(stages)
        return product

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.stages, tuple(self)


def stages_of(matrix: Matrix) -> Sequence[Matrix]:
    return matrix.stages if isinstance(matrix, Cascade) else (matrix,)


def with_stages(matrix: Matrix, stages: Sequence[Matrix]) -> Matrix:
    """What takes the place of a matrix, be it a cascade or not, when its stages change."""
    return Cascade(stages) if isinstance(matrix, Cascade) else stages[0]


def with_letters(found: Sequence[Any], change: Callable[[Sequence[Any]], Any]) -> Any:
    """An object with its input letters rearranged. Those of a cascade are its first stage's."""
    if isinstance(found, Cascade):
        return Cascade((change(found.stages[0]), *found.stages[1:]), change(found))
    return change(found)


def is_matrix(found: Sequence[Any]) -> bool:
    return bool(found) and isinstance(found[0], tuple | list)


class Instance:
    """`objects` maps each name to a distribution, or to a matrix with one row for each input.

    With `counts`, every object is on one large input alphabet and is given by its distinct
    entries: entry i stands for counts[i] equal inputs, each with the mass or the row shown.
    """

    __slots__ = ("counts", "objects", "parameters")

    def __init__(
        self,
        objects: Mapping[str, Any] | None = None,
        parameters: Mapping[str, Number] | None = None,
        counts: Sequence[int] | None = None,
    ) -> None:
        self.objects: Mapping[str, Any] = objects or {}
        self.parameters: Mapping[str, Number] = parameters or {}
        self.counts = counts

    def __getitem__(self, name: str) -> Any:
        return self.objects[name]

    def __repr__(self) -> str:
        return f"Instance({self.objects}, {self.parameters}, {self.counts})"

    def with_objects(self, changed: Mapping[str, Any]) -> "Instance":
        return Instance({**self.objects, **changed}, self.parameters, self.counts)

    def with_parameters(self, parameters: Mapping[str, Number]) -> "Instance":
        return Instance(self.objects, parameters, self.counts)

    @property
    def mechanisms(self) -> dict[str, Matrix]:
        return {name: found for name, found in self.objects.items() if is_matrix(found)}

    @property
    def distributions(self) -> dict[str, Vector]:
        return {name: found for name, found in self.objects.items() if not is_matrix(found)}

    def multiplicities(self, name: str | None = None) -> Sequence[int]:
        """How many inputs each entry of an object stands for: by default, of the first one."""
        found = self.objects[name] if name else next(iter(self.objects.values()), ())
        return self.counts or (1,) * len(found)

    def shape(self, name: str) -> tuple[int, ...]:
        """The letters of a distribution, or the inputs and the outputs of a mechanism."""
        height = sum(self.multiplicities(name))
        return (height, len(self[name][0])) if is_matrix(self[name]) else (height,)

    def masses(self, name: str) -> Vector:
        """A distribution with its equal inputs merged, which changes no divergence."""
        if self.counts is None:
            return self[name]
        return tuple(count * mass for count, mass in zip(self.counts, self[name], strict=True))

    def expanded(self) -> "Instance":
        """The same instance with every input written out."""
        if (counts := self.counts) is None:
            return self

        def repeated(items: Sequence[Any]) -> Sequence[Any]:
            return tuple(item for item, n in zip(items, counts, strict=True) for _ in range(n))

        objects = {name: with_letters(x, repeated) for name, x in self.objects.items()}
        return Instance(objects, self.parameters)
