"""A witness as users hold it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from verify.arithmetic import Number
from verify.errors import InputError
from verify.language.statement import Statement
from verify.language.syntax import ROLES, SIZES, name
from verify.model.instance import Instance
from verify.model.repeated import times_of
from verify.results.certificate import encode_instance, written_out
from verify.results.displayed import Displayed
from verify.results.names import mechanism_name
from verify.results.numbers import brief, to_python

_SHOWN = 12  # rows and columns


class Witness(Mapping[str, Any], Displayed):
    """`witness.K` and the like are Fractions, and `witness["K"]` is the JSON form in exact strings.

    A very large witness lists distinct rows, and `counts` says how many inputs each stands for.
    """

    def __init__(self, instance: Instance, statement: Statement | None = None) -> None:
        self.instance, self.statement = instance, statement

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

    def __getattr__(self, name: str) -> Any:
        """An object by its name. K, P and Q are None where the statement has none."""
        if not name.startswith("_") and name != "instance" and name in self.instance.objects:
            return to_python(self._written[name])
        if name in ROLES:
            return None
        raise AttributeError(f"The witness has no object called '{name}'.")

    @property
    def counts(self) -> Sequence[int] | None:
        return self._written.counts

    @property
    def name(self) -> str | None:
        """What the mechanism is called, if it is a known one."""
        names = {key: mechanism_name(rows) for key, rows in self.instance.mechanisms.items()}
        if len(names) == 1:
            return next(iter(names.values()))
        return "; ".join(f"{key}: {found}" for key, found in names.items() if found) or None

    @property
    def _compact(self) -> Instance:
        """With every input written out only if there are few."""
        return self._written if sum(self.instance.multiplicities()) <= _SHOWN else self.instance

    def latex(self) -> str:
        """The parameters and the objects, exactly, for LaTeX's math mode with amsmath."""
        return ",\\quad\n".join(self.equations())

    def equations(self, exactly: bool = True) -> list[str]:
        """One in LaTeX for each parameter and object. If not exactly, long values are cut."""
        from verify.results.latex import to_latex
        from verify.results.notation.values import at_a_glance

        instance = self._compact
        named: dict[str, Any] = {
            to_latex(name(n)): x for n, x in instance.parameters.items() if n not in SIZES
        }
        for key, found in instance.objects.items():
            label, stages = to_latex(name(key)), getattr(found, "stages", ()) if exactly else ()
            for i, stage in enumerate(stages, start=1):
                last = f"{label}_{{{i + times_of(stage) - 1}}}"
                named[rf"{label}_{{{i}}} = \dots = {last}" if times_of(stage) > 1 else last] = stage
            named[label] = found
        named |= {r"\text{repeats}": instance.counts} if instance.counts else {}
        write = to_latex if exactly else at_a_glance
        return [f"{label} = {write(value)}" for label, value in named.items()]

    def numpy(self) -> str:
        """A script that checks the hypotheses and evaluates the claim, with NumPy alone."""
        from verify.results.snippet import numpy_snippet

        if self.statement is None:
            raise InputError("This witness has no claim. Take it from `check` or `worst_case`.")
        return numpy_snippet(self.statement, self._compact)

    def __repr__(self) -> str:
        instance = self._compact
        lines = [self.name] if self.name else []
        if instance.parameters:
            lines.append(assignments(instance.parameters))
        lines += [_matrix(key, rows) for key, rows in instance.mechanisms.items()]
        lines += [f"{key} = {_vector(masses)}" for key, masses in instance.distributions.items()]
        if instance.counts:
            lines.append(f"with the inputs repeated {_vector(instance.counts)} times")
        return "\n".join(lines)


def assignments(values: Mapping[str, Number]) -> str:
    return ", ".join(f"{name} = {brief(value)}" for name, value in values.items())


def _matrix(label: str, matrix: Sequence[Sequence[Number]]) -> str:
    rows = [*map(_vector, matrix[:_SHOWN]), *["..."] * (len(matrix) > _SHOWN)]
    return f"{label} = [" + f",\n{' ' * len(label)}    ".join(rows) + "]"


def _vector(entries: Sequence[Number]) -> str:
    return f"[{', '.join(map(brief, entries[:_SHOWN]))}{', ...' * (len(entries) > _SHOWN)}]"
