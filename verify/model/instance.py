"""One concrete situation: parameter values, a mechanism and a pair of inputs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from verify.arithmetic import Number
from verify.model.channels import push
from verify.model.divergences import Matrix, Vector


@dataclass(frozen=True, eq=False)
class Instance:
    """Objects that a question does not mention may be missing.

    Large alphabets are given by their distinct rows: entry i of K, P and Q stands for
    `counts[i]` equal inputs, each with mass P[i] and Q[i]. A cascade lists its `stages`.
    """

    parameters: Mapping[str, Number] = field(default_factory=dict)
    K: Matrix | None = None
    P: Vector | None = None
    Q: Vector | None = None
    counts: Sequence[int] | None = None
    stages: Sequence[Matrix] = ()

    @property
    def multiplicities(self) -> Sequence[int]:
        return self.counts or (1,) * len(self.K or self.P or self.Q or ())

    def letters(self, name: str) -> Vector:
        """The mass of single letters under P, Q, KP or KQ."""
        if name.startswith("K"):
            return push(self.masses(name[1]), self.require("K"))
        return self.require(name)

    def masses(self, name: str) -> Vector:
        """P, Q, KP or KQ with equal inputs merged, which changes no divergence."""
        letters = self.letters(name)
        if name.startswith("K") or self.counts is None:
            return letters
        return tuple(count * mass for count, mass in zip(self.counts, letters, strict=True))

    def expanded(self) -> "Instance":
        """The same instance with every input written out."""
        counts = self.multiplicities

        def repeated(items: Any) -> Any:
            pairs = zip(items, counts, strict=True) if items else None
            return pairs and tuple(item for item, count in pairs for _ in range(count))

        stages = (*map(repeated, self.stages[:1]), *self.stages[1:])
        matrix, p, q = map(repeated, (self.K, self.P, self.Q))
        return Instance(self.parameters, matrix, p, q, None, stages)

    def require(self, name: str) -> Sequence[Number]:
        found: Sequence[Number] | None = getattr(self, name)
        if found is None:
            raise LookupError(f"there is no {name}")
        return found
