"""A designed mechanism, with what it reaches and what nothing can beat."""

from collections import Counter
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from verify.arithmetic import Interval, above, below, float_above, is_infinite
from verify.channel.estimator import Estimator
from verify.channel.mechanism import Mechanism
from verify.checker.evidence import Evidence
from verify.checker.witness import admit
from verify.engine.design.comparisons import Comparison, comparisons
from verify.engine.design.decimals import PLACES, in_decimals
from verify.engine.design.reading import Request
from verify.errors import InputError
from verify.language.syntax import K
from verify.model.instance import Instance
from verify.reductions.design.objectives import Variance, is_variance, objective
from verify.results.layout import aligned, labelled
from verify.results.numbers import Exact, brief, decimal, json_float, with_decimal
from verify.results.worst import WorstCase
from verify.solvers.completion import completed
from verify.storage import FilePath

_CLOSED = 1e-9
_SHOWN_ROWS, _SHOWN_COLUMNS = 12, 8


class Design(WorstCase):
    """The optimum lies between `lower` and `upper`. The mechanism reaches `value`, one of them."""

    def __init__(self, evidence: Evidence, request: Request, ran_out: bool = False) -> None:
        super().__init__(evidence, request.notes)
        self.request, self.minimises = request, request.minimises
        if ran_out and not self.is_closed:
            self.notes += ("the time ran out; a larger --seconds may give a better mechanism",)
        if chance := self._chance_of_revealing():
            self.notes += (
                f"some outputs give the input away, with probability up to {chance:.3g}",
            )

    def _chance_of_revealing(self) -> float:
        """Of an output that only one input gives. Delta allows that, and so does a weak PML."""
        assert self.evidence.example
        rows, chances = self.evidence.example.instance[K.text], Counter[int]()
        for column in zip(*rows, strict=True):
            if len(givers := list(islice((x for x, p in enumerate(column) if p), 2))) == 1:
                chances[givers[0]] += column[givers[0]]
        return float(max(chances.values(), default=0))

    @property
    def objective(self) -> str:
        return self.request.text

    @cached_property
    def mechanism(self) -> Mechanism:
        assert self.evidence.example
        return Mechanism(
            self.evidence.example.instance[K.text], self.request.inputs, self.request.outputs
        )

    def in_decimals(self, places: int = PLACES) -> Mechanism:
        """The mechanism in plain decimals, which are still exactly in its class."""
        return in_decimals(self.mechanism, self.evidence.statement, places)

    def value_of(self, mechanism: Mechanism) -> float:
        """The objective for another mechanism of the class on these inputs, as a rounded one is."""
        statement = self.evidence.statement
        scope = admit(statement, completed(statement, Instance({K.text: mechanism.rows})))
        return float(Interval.of(scope(statement.goals[0])).low) * (-1 if self.minimises else 1)

    def save(self, path: FilePath) -> None:
        """Write the certificate."""
        if Path(path).suffix.lower() in (".csv", ".tsv", ".npy", ".xlsx"):
            raise InputError(
                f"'{path}' names a table, and a design's save() writes its certificate, as JSON. "
                "For the table, call .mechanism.save() or .in_decimals().save()."
            )
        super().save(path)

    @cached_property
    def _variance(self) -> Variance | None:
        question, point = self.evidence.questions[0], self.evidence.findings[0].point
        if not is_variance(target := question.targets[0].maximised):
            return None
        found = objective(target, question.facts, self.evidence.statement.scope(point))
        return found if isinstance(found, Variance) else None

    @cached_property
    def estimator(self) -> Estimator:
        """The unbiased estimator that reaches a variance. Otherwise, that of the frequencies."""
        if (variance := self._variance) is None:
            return self.mechanism.estimator()
        in_order = Mechanism(self.mechanism, range(len(self.mechanism)))  # as P and W now are
        return in_order.estimator(variance.p, list(zip(*variance.answers, strict=True)))

    @property
    def value(self) -> Exact | float | None:
        return self.upper if self.minimises else self.lower

    @cached_property
    def gap(self) -> float:
        """The distance between the bounds, relative to the larger in size."""
        lower, upper = self.bounds
        if lower is None or upper is None or is_infinite(lower) or is_infinite(upper):
            return 0.0 if lower is not None and lower == upper else np.inf
        size = max(abs(below(lower)), abs(above(upper)))
        return float_above((above(upper) - below(lower)) / size) if size else 0.0

    @property
    def is_closed(self) -> bool:
        """Whether the bounds agree to 9 digits."""
        return self.gap <= _CLOSED

    @cached_property
    def _compared(self) -> list[Comparison]:
        sign = -1 if self.minimises else 1
        return [c._replace(value=sign * c.value) for c in comparisons(self.evidence)]

    @property
    def comparisons(self) -> dict[str, float]:
        """The objective under randomized response and other well-known mechanisms."""
        return {comparison.name: float(comparison.value) for comparison in self._compared}

    def to_dict(self) -> dict[str, Any]:
        estimator = {}
        if self._variance:
            estimator["estimator"] = self.estimator.matrix.tolist()
            estimator["standard_errors"] = self.estimator.planned_errors.tolist()
        return super().to_dict() | {
            **estimator,
            "gap": json_float(self.gap),
            "closed": self.is_closed,
            "inputs": list(map(str, self.mechanism.inputs)),
            "outputs": list(map(str, self.mechanism.outputs)),
            "comparisons": {name: json_float(x) for name, x in self.comparisons.items()},
        }

    def _heading(self) -> str:
        reached, limit = self.bounds[:: -1 if self.minimises else 1]
        assert reached is not None  # a design always has a mechanism
        if self.is_closed:
            is_short = self.exact and not brief(reached).startswith("~")
            return f"optimum {with_decimal(reached) if is_short else decimal(reached)}"
        beyond = "below" if self.minimises else "above"
        proved = "no bound is known" if limit is None else f"nothing is {beyond} {decimal(limit)}"
        return f"best found {decimal(reached)}; {proved}"

    def _comparison_text(self, comparison: Comparison) -> str:
        allowed = self.evidence.statement.scope(self.evidence.findings[0].point)
        size = self.evidence.statement.size("outputs")
        too_wide = size is not None and comparison.outputs > allowed(size)
        width = f", with {comparison.outputs} outputs" if too_wide else ""
        return f"{comparison.name} {decimal(comparison.value, 6)}{width}"

    @property
    def errors_text(self) -> str | None:
        """The standard errors of a variance's estimates, by input or by the number of the query."""
        if self._variance is None:
            return None
        errors, inputs = self.estimator.planned_errors, self.mechanism.inputs
        is_of_inputs = np.array_equal(np.array(self._variance.answers, float), np.eye(len(inputs)))
        names = inputs if is_of_inputs else [f"row {n + 1} of W" for n in range(len(errors))]
        shown = zip(names, errors[:_SHOWN_COLUMNS], strict=False)
        listed = ", ".join(f"{name}: {error:.4g}" for name, error in shown)
        more = ", ..." * (len(errors) > _SHOWN_COLUMNS)
        return f"{listed}{more}\nstandard errors for one user drawn from P; divide by sqrt(users)"

    def __repr__(self) -> str:
        rows = [
            ("minimises" if self.minimises else "maximises", self.objective),
            ("given", self._given_text()),
            ("gap", "0" if self.exact or not self.gap else f"{self.gap:.1e}, relative"),
            ("mechanism", table(self.mechanism)),
            ("errors", self.errors_text),
            ("compare", "\n".join(map(self._comparison_text, self._compared))),
            *(("note", note) for note in self.notes),
            ("rests on", self._trust_text()),
        ]
        return labelled(self._heading(), rows)


def table(mechanism: Mechanism) -> str:
    """The first rows, and the first columns that are ever used."""
    entries = np.asarray(mechanism)
    used = np.flatnonzero(entries.any(axis=0)).tolist()
    shown = used[:_SHOWN_COLUMNS]
    cells = [["", *(str(mechanism.outputs[y]) for y in shown)]]
    for label, row in zip(mechanism.inputs[:_SHOWN_ROWS], entries, strict=False):
        cells.append([str(label), *(f"{row[y]:.6g}" for y in shown)])
    lines = aligned(cells)
    inputs, outputs = mechanism.shape
    unused = f" ({outputs - len(used)} never used)" if len(used) < outputs else ""
    cut = ["..."] if inputs > _SHOWN_ROWS or len(used) > _SHOWN_COLUMNS else []
    return "\n".join([f"{inputs} inputs, {outputs} outputs{unused}, exactly private", *lines, *cut])
