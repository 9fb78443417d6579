"""The limits to keep on the best event: as few as will do."""

from collections.abc import Iterator
from itertools import combinations

from verify.checker.calculus import JSON
from verify.checker.calculus.reduced import RealStatement
from verify.checker.pairs.event import SUPPORT, EventBound
from verify.language.syntax import ONE, number


def event_choices(event: EventBound, statement: RealStatement) -> Iterator[JSON]:
    relations, families = event.relations(event.problem.limits), event.problem.families
    names = [name for name, found in relations.items() if found and name != SUPPORT]
    names = [*event.shifts(), *[SUPPORT] * bool(relations[SUPPORT]), *names]
    for size in dict.fromkeys((0, 1, 2, len(names))):
        yield from ({"limits": list(chosen)} for chosen in combinations(names, size))
    for name in (name for name, family in families.items() if family.held.family.renyi):
        yield from ({"limits": [name], "orders": {name: x.text}} for x in (ONE, number(2)))
