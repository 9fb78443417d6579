"""A witness as users hold it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from verify.arithmetic import Number
from verify.checker.exact_text import encode_instance, written_out
from verify.model.instance import Instance
from verify.results.names import mechanism_name
from verify.results.numbers import brief, to_python

_SHOWN = 12  # rows and columns


class Witness(Mapping[str, Any]):
    """`witness.K` and the like are Fractions, and `witness["K"]` is the JSON form in exact strings.

    A very large witness lists distinct rows, and `counts` says how many inputs each stands for.
    """

    def __init__(self, instance: Instance) -> None:
        self.instance = instance

    @cached_property
    def _written(self) -> Instance:
        return written_out(self.instance)

    @cached_property
    def _document(self) -> dict[str, Any]:
        return encode_instance(self.instance)

    def __getitem__(self, key: str) -> Any:
        return self._document[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._document)

    def __len__(self) -> int:
        return len(self._document)

    def to_dict(self) -> dict[str, Any]:
        return dict(self._document)

    @property
    def parameters(self) -> dict[str, Any]:
        return {name: to_python(value) for name, value in self.instance.parameters.items()}

    @property
    def K(self) -> Any:
        return self._written.K and to_python(self._written.K)

    @property
    def P(self) -> Any:
        return self._written.P and to_python(self._written.P)

    @property
    def Q(self) -> Any:
        return self._written.Q and to_python(self._written.Q)

    @property
    def counts(self) -> Sequence[int] | None:
        return self._written.counts

    @property
    def name(self) -> str | None:
        """What the mechanism is called, if it is a known one."""
        return mechanism_name(self.instance)

    def __repr__(self) -> str:
        instance = self.instance
        if sum(instance.multiplicities) <= _SHOWN:
            instance = self._written
        lines = [self.name] if self.name else []
        if instance.parameters:
            lines.append(assignments(instance.parameters))
        rows = [_vector(row) for row in (instance.K or ())[:_SHOWN]]
        rows += ["..."] if len(instance.K or ()) > _SHOWN else []
        lines += ["K = [" + ",\n     ".join(rows) + "]"] if rows else []
        lines += [f"{n} = {_vector(v)}" for n, v in (("P", instance.P), ("Q", instance.Q)) if v]
        if instance.counts:
            lines.append(f"with the inputs repeated {_vector(instance.counts)} times")
        return "\n".join(lines)


def assignments(values: Mapping[str, Number]) -> str:
    return ", ".join(f"{name} = {brief(value)}" for name, value in values.items())


def _vector(entries: Sequence[Number]) -> str:
    return f"[{', '.join(map(brief, entries[:_SHOWN]))}{', ...' * (len(entries) > _SHOWN)}]"
