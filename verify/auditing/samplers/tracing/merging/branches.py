"""Run both sides of a random condition, and merge what they did. Rewritten code calls these.

Each side runs from the same state, and its writes are recorded and undone. Every place that either
wrote then gets the table "this if the condition holds, and else that". Draws are independent, so
those made on the side not taken are simply unused. A side that does anything else is unmergeable:
the trace starts again, and forks there.
"""

import operator
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

import numpy as np

from verify.auditing.samplers.tracing.draws.generators import StandInClass
from verify.auditing.samplers.tracing.merging import loops
from verify.auditing.samplers.tracing.merging.journal import UNSET, give_up, store
from verify.auditing.samplers.tracing.symbolic.operations import apply
from verify.auditing.samplers.tracing.symbolic.protocols import Random
from verify.auditing.samplers.tracing.symbolic.rules import chosen
from verify.auditing.samplers.tracing.symbolic.scalars import is_continuous, settled, without_forks
from verify.auditing.samplers.tracing.symbolic.tables import ValueTable, is_plain
from verify.auditing.samplers.tracing.symbolic.walk import ACTIVE, Walk


def can_merge(condition: Any, site: int) -> bool:
    is_table = type(condition) is Random and type(condition.rule) is ValueTable
    return is_table and site not in ACTIVE.walk.unmergeable


def either(condition: Any, then: Any, otherwise: Any, site: int) -> Any:
    if not can_merge(condition, site):
        return then() if condition else otherwise()
    return merged(condition, then, otherwise, site, False)


def junction(first: Any, second: Any, is_and: bool, site: int) -> Any:
    then, otherwise = (second, lambda: first) if is_and else (lambda: first, second)
    return either(first, then, otherwise, site)


def negation(value: Any) -> Any:
    return apply(operator.not_, value) if can_merge(value, 0) else not value


def identity(value: Any) -> Any:
    if type(value) is StandInClass:
        return value.real_class
    if type(value) is _Unknown:
        _Unknown._used(value)
    real = value if is_continuous(value) else settled(value)
    is_shared = type(real) in (bool, np.bool_) or (type(real) is int and -5 <= real <= 256)
    return real if real is value or is_shared else ACTIVE.walk.refuse("it tests a draw with `is`")


def subscript(index: Any) -> Any:
    """A real array takes True as a mask, but would take a symbolic truth value as a number."""
    return settled(index) if type(index) is Random and not is_continuous(index) else index


def merged(condition: Any, then: Any, otherwise: Any, site: int, assigns: bool = True) -> Any:
    walk = ACTIVE.walk
    cells = [*(then.__closure__ or ())] if assigns else []
    outer = walk.merging, walk.journal
    try:
        walk.merging = site
        first, first_names, first_writes = _side(then, cells, walk)
        second, second_names, second_writes = _side(otherwise, cells, walk)
        result = _merged(condition, first, second, walk) if first is not second else first
        writes = _paired(condition, first_writes, second_writes, walk)
    except Exception:
        give_up(walk, site)
    finally:
        walk.merging, walk.journal = outer
    for cell, one, other in zip(cells, first_names, second_names, strict=True):
        _set(cell, one if one is other else _merged_name(condition, one, other, site, walk))
    for container, index, value in writes:
        store(value, container, index)
    return result


def _side(run: Callable[[], Any], cells: list[Any], walk: Walk) -> tuple[Any, list[Any], Any]:
    """Its result, the values that it gave to names, and its writes, which are all undone."""
    before, walk.journal = list(map(_get, cells)), []
    result, after = run(), list(map(_get, cells))
    writes: dict[tuple[int, int], tuple[Any, Any]] = {}
    for cell, old, new in zip(cells, before, after, strict=True):
        if old is not new:
            _set(cell, old)
    for container, index, old in reversed(walk.journal):
        writes.setdefault((id(container), index), (container, container[index]))
        if old is UNSET:
            container.pop()
        else:
            container[index] = old
    return result, after, writes


def _paired(condition: Any, first: Any, second: Any, walk: Walk) -> list[tuple[Any, int, Any]]:
    writes = []
    for place in sorted(first.keys() | second.keys()):
        container, index = (first.get(place) or second[place])[0], place[1]
        one, other = (
            side[place][1] if place in side else container[index] for side in (first, second)
        )
        position = index if index < len(container) else UNSET
        writes.append((container, position, _merged(condition, one, other, walk)))
    return writes


def _merged(condition: Any, one: Any, other: Any, walk: Walk) -> Any:
    value = without_forks(chosen, (condition, one, other), walk)
    return give_up(walk) if value is None else value


def _merged_name(condition: Any, one: Any, other: Any, site: int, walk: Walk) -> Any:
    """A temporary, such as a uniform draw made on one side, need not be mergeable."""
    if (value := without_forks(chosen, (condition, one, other), walk)) is not None:
        return value
    are_scalars = all(
        x is UNSET or type(x) in (Random, _Unknown) or is_plain(x) for x in (one, other)
    )
    return _Unknown(site) if are_scalars else give_up(walk, site)


def _get(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return UNSET


def _set(cell: Any, value: Any) -> None:
    if value is UNSET:
        with suppress(ValueError):
            del cell.cell_contents
    else:
        cell.cell_contents = value


def enter(visits: list[Any]) -> None:
    """At the top of each round of a `while` loop."""
    if ACTIVE.walk is not None:
        loops.visit(visits, sys._getframe(1), ACTIVE.walk)


class _Unknown:
    """A name that the two sides left with values that cannot be merged. It must not be used."""

    def __init__(self, site: int) -> None:
        object.__setattr__(self, "site", site)

    def _used(self, *_: Any, **__: Any) -> NoReturn:
        give_up(ACTIVE.walk, object.__getattribute__(self, "site"))

    __getattribute__ = _used


for _name in vars(Random).keys() - {"__class__", "__init__", "__getattr__"}:
    if callable(getattr(Random, _name)):
        setattr(_Unknown, _name, _Unknown._used)
