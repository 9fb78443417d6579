"""A leak in any part of a returned object stands in the way of a proof."""

import datetime
import random

import numpy as np
import pytest

import verify

TABLE = np.eye(2)


class Tagged(np.ndarray):
    pass


class Stream:
    def __iter__(self):
        return self

    def __next__(self):
        raise StopIteration


def carrying(found, **attributes):
    for name, value in attributes.items():
        setattr(found, name, value)
    return found


def caught(x):
    try:
        raise LookupError("no")
    except LookupError as error:
        return error


def of_a_new_class(x):
    class Report:
        raw = x

    return Report()


def on_a_rare_branch(report):
    return lambda x: report(x) if random.random() < 1e-9 else 0


@pytest.mark.parametrize(
    "report",
    [
        lambda x: carrying(ValueError(), __cause__=KeyError(x)),
        lambda x: carrying(ValueError(), __context__=KeyError(x)),
        lambda x: carrying(np.zeros(1).view(Tagged), raw=x),
    ],
)
def test_causes_and_public_attributes_are_part_of_the_value(report):
    assert verify.audit(on_a_rare_branch(report), inputs=[0, 1], eps=2).verdict == "refuted"
    assert verify.audit(report, inputs=[0, 1], eps=2, trace=False).verdict == "refuted"


@pytest.mark.parametrize(
    "report",
    [
        caught,
        of_a_new_class,
        lambda x: np.array([0, x])[:1],
        lambda x: np.frombuffer(bytes([0, x]), np.uint8, 1),
        lambda x: np.zeros((2, 2), order="CF"[x]),
        lambda x: carrying(np.zeros(1).view(Tagged), _raw=x),
        lambda x: carrying(Stream(), raw=x),
        lambda x: [x].count,
        lambda x: [[]] * 2 if x else [[], []],
        lambda x: datetime.time(fold=x),
    ],
)
def test_what_the_value_leaves_out_is_refused(report):
    with pytest.raises(verify.InputError, match="holds more than its value"):
        verify.trace(on_a_rare_branch(report), [0, 1])


@pytest.mark.parametrize(
    "report", [lambda y: TABLE[y], lambda y: np.eye(2)[y], lambda y: iter([y]), ValueError]
)
def test_what_the_value_fixes_is_no_obstacle(report):
    def sampler(x):
        return report(x ^ (random.random() < 0.25))

    assert verify.audit(sampler, inputs=[0, 1], eps="log(3)").verdict == "proved"


def test_a_slice_of_a_long_output():
    def sampler(x):
        bits = np.random.random(100) < 0.5
        bits[-1] = x
        return bits[:-1]

    assert verify.audit(sampler, inputs=[0, 1], eps=1, project=np.copy).verdict == "proved"
    with pytest.raises(verify.InputError, match="holds more than its value"):
        verify.trace(sampler, [0, 1])
