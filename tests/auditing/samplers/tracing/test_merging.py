"""Deferring values and merging branches, against following every branch."""

import json
import random
from collections import defaultdict, deque
from contextlib import suppress

import numpy as np
import pytest

import verify
from benchmarks import random_programs
from verify.auditing.samplers.laws.finite import row_of
from verify.auditing.samplers.sampler import read_sampler
from verify.auditing.samplers.tracing import tracer

PLAIN, MERGING, *_ = tracer.STRATEGIES


def pops(x):
    stack = [x, 1, 2]
    top = stack.pop() if random.random() < 0.5 else 7
    return top, stack


def aliased(x):
    first = second = [x, 0]
    if random.random() < 0.25:
        first[0] = 5
        second[1] = first[0] + 1
    elif random.random() < 0.5:
        second[-1] += 2
    return first


def stale(x):
    u, best = 0.5, None
    if random.random() < 0.5:
        u = random.random()
    if random.random() < 0.25:
        best = x
    return u < 0.25, best is None, (random.random() < 0.5) is True


def uneven(x):
    report = []
    for i in range(2):
        if random.random() < 0.25:
            report.append(i + x)
    return report


def guarded_division(x):
    d = random.randrange(3)
    return 6 // d if d else x


def advances(x):
    items = iter([x, 5, 6])
    if random.random() < 0.25:
        x = next(items)
    return x, next(items)


def through_a_view(x):
    vector = np.zeros(4)
    view, plain = vector[1:], np.asarray(vector).T
    view[x] = random.random() < 0.25
    if random.random() < 0.5:
        vector[1] += 2
    return vector, plain[1], -0.0 * (1 - 2 * (random.random() < 0.5))


def reads_a_defaultdict(x):
    seen = defaultdict(int)
    return seen[x] if random.random() < 0.25 else 1, len(seen)


class Account:
    spent = 0

    @property
    def next(self):
        self.spent += 1
        return 0


def reads_a_property(x):
    account = Account()
    return account.next if random.random() < 0.25 else x, account.spent


def rounds_in_place(x):
    vector = np.eye(2)[x] * 0.4
    return np.round(vector, 0, vector)[0] if random.random() < 0.25 else vector[1], vector[x]


def adds_a_conditional(x):
    counts = [0, 0]
    if random.random() < 0.25:
        counts[x] += 1 if x else 2
    return counts


def compares_classes(x, kind=int):
    return kind is int, random.randrange(2).__class__ is int


def rows(sampler, strategy):
    trace = next(tracer.traces(read_sampler(sampler, [0, 1]), False, [strategy]))
    return [row_of(trace, x).masses for x in (0, 1)]


@pytest.mark.parametrize(
    "sampler",
    [
        *(pops, aliased, stale, uneven, guarded_division, advances, through_a_view),
        *(reads_a_defaultdict, reads_a_property, rounds_in_place, compares_classes),
        adds_a_conditional,
    ],
)
def test_merging_changes_no_law(sampler):
    assert rows(sampler, MERGING) == rows(sampler, PLAIN)


def test_random_programs():
    outcomes = list(map(random_programs.outcome, (1, 8, 44, 52, 118)))
    assert not {*random_programs.FAILURES} & {*outcomes}
    assert outcomes.count("equal") > 2


def test_a_leak_on_one_rare_vector_is_not_merged_away():
    def sampler(x):
        bits = [int(random.random() < 0.25) for _ in range(6)]
        return bits if any(bits) else [x]

    assert rows(sampler, MERGING) == rows(sampler, PLAIN)


def serialises(x):
    with suppress(TypeError):
        return json.dumps([x, random.randrange(2)])


@pytest.mark.parametrize(
    ("sampler", "reason"),
    [
        (lambda x: (random.randrange(2), iter([x])), "iterator"),
        (lambda x: (y := np.random.rand(1)[0] < 0.5, deque([y ^ bool(x)])), "another object"),
        (eval("lambda x: random.randrange(2) is x"), "`is`"),
        (serialises, "catches"),
    ],
)
def test_what_a_deferred_value_would_get_wrong_is_refused(sampler, reason):
    with pytest.raises(verify.InputError, match=reason):
        rows(sampler, MERGING)
