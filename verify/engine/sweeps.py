"""One worst case at each of many parameter points."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from verify.arithmetic import Number, above, below
from verify.checker import certificate
from verify.checker.evidence import Evidence
from verify.engine.coverage import DividedByZero
from verify.engine.effort import Effort
from verify.engine.families import Families
from verify.engine.settings import Settings, as_hypotheses, as_settings, as_text
from verify.engine.worst import settle_worst_case
from verify.errors import InputError, Rejected
from verify.language.outlines import read_through_outline
from verify.language.statement import Statement
from verify.parallel import Jobs, checked, ordered_map
from verify.progress import progress
from verify.results.sweep import Sweep, SweepPoint
from verify.results.worst import WorstCase

MAX_POINTS = 1_000_000
_ADVICE = "Write points=[{'eps': 1}, {'eps': 2}]."
_FEW = 8  # points; fewer are solved one by one


class _Finished(NamedTuple):
    """A point's answer, in a form that passes between processes."""

    bounds: tuple[Number | None, Number | None]
    certificate: dict[str, Any]


@dataclass(frozen=True)
class _Task:
    objective: str
    given: list[str]
    settings: Settings
    effort: Effort

    def settings_at(self, point: Mapping[str, Any]) -> Settings:
        return as_settings(point, [self.objective, *self.given], beside=self.settings)

    def statement(self, point: Mapping[str, Any]) -> Statement:
        settings = self.settings | self.settings_at(point)
        return read_through_outline(self.objective, self.given, settings)

    def solve(self, point: Mapping[str, Any]) -> Evidence:
        try:
            return settle_worst_case(self.statement(point), self.effort).evidence
        except DividedByZero:
            return Evidence(self.statement(point))
        except InputError as error:
            where = ", ".join(f"{name} = {value!s:.40}" for name, value in point.items())
            raise InputError(f"At the point {where}: {error}") from error

    def finish(self, point: Mapping[str, Any]) -> _Finished:
        return _finished(self.solve(point))

    def replay(self, point: Mapping[str, Any], document: Mapping[str, Any]) -> Evidence:
        evidence = Evidence(self.statement(point))
        if document.get("lower") is not None or document.get("upper") is not None:
            certificate.replay(evidence, document)
        return evidence


def _finished(evidence: Evidence) -> _Finished:
    result = WorstCase(evidence)
    lower, upper = result.bounds
    bounds = None if lower is None else below(lower), None if upper is None else above(upper)
    return _Finished(bounds, result.certificate)


def sweep(
    objective: str,
    /,
    given: Iterable[str] | str = (),
    points: Iterable[Mapping[str, Any]] | None = None,
    *,
    jobs: Jobs = 1,
    seconds: float = Effort.seconds,
    seed: int = Effort.seed,
    **values: Any,
) -> Sweep:
    """The worst case at each point, in order. An interrupted sweep resumes when it is run again."""
    text, effort, jobs = as_text(objective, "objective"), Effort(seconds, seed), checked(jobs)
    given, listed = as_hypotheses(given), _listed(points)
    task = _Task(text, given, as_settings(values, [text, *given]), effort)
    if twice := [name for point in listed for name in point if name in values]:
        raise InputError(f"{twice[0]} is both swept and set. Drop one of the two.")
    with progress("sweep", len(listed)) as advance:
        results = _from_families(task, listed, advance) if len(listed) >= _FEW else {}
        if len(results) < len(listed):
            _one_by_one(task, listed, results, jobs, advance)
    return Sweep(text, (results[position] for position in range(len(listed))))


def _listed(points: Iterable[Mapping[str, Any]] | None) -> list[dict[str, Any]]:
    if not isinstance(points, Iterable):
        raise InputError(f"points = {points!r:.60} must list the points of the sweep. {_ADVICE}")
    if hasattr(points, "columns") and hasattr(points, "to_dict"):  # a DataFrame, row by row
        points = points.to_dict("records")
    listed = list(islice(points, MAX_POINTS + 1))
    if len(listed) > MAX_POINTS:
        raise InputError(f"A sweep may have at most {MAX_POINTS} points. Use a coarser grid.")
    for point in listed:
        if not isinstance(point, Mapping) or not all(isinstance(name, str) for name in point):
            raise InputError(f"The point {point!r:.60} must map names to values. {_ADVICE}")
    return list(map(dict, listed))


def _from_families(
    task: _Task, points: list[dict[str, Any]], advance: Callable[[float], object]
) -> dict[int, SweepPoint]:
    results = {}
    with suppress(InputError):  # the points may supply what the statement lacks
        families = Families(task.statement({}))
        for position, point in enumerate(points):
            if bounds := families.bounds(point):
                results[position] = SweepPoint(point, bounds, partial(task.solve, point))
                advance(1)
    return results


def _one_by_one(
    task: _Task,
    points: list[dict[str, Any]],
    results: dict[int, SweepPoint],
    jobs: Jobs,
    advance: Callable[[float], object],
) -> None:
    from verify.engine.journal import Journal

    def keep(position: int, finished: _Finished) -> None:
        evidence = partial(task.replay, points[position], finished.certificate)
        results[position] = SweepPoint(points[position], finished.bounds, evidence)
        advance(1)

    waiting = {i: task.settings_at(point) for i, point in enumerate(points) if i not in results}
    journal = Journal([task.objective, task.given, task.settings, repr(task.effort), waiting])
    for position, document in journal.entries().items():
        with suppress(InputError, Rejected, LookupError):
            keep(position, _finished(task.replay(waiting[position], document)))
            del waiting[position]
    try:
        answers = ordered_map(task.finish, waiting.values(), jobs)
        for position, finished in zip(waiting, answers, strict=True):
            keep(position, finished)
            journal.add(position, finished.certificate)
    except InputError:
        journal.discard()
        raise
    except BaseException as interruption:
        if journal.flush():
            kept = f"{len(results)} of {len(points)} points are kept in {journal.path}"
            interruption.add_note(f"{kept}. Run the same sweep again to resume.")
        raise
    journal.discard()
