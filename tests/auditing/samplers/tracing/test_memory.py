"""A client that memorised its answers before the audit is not taken for a constant."""

import random
from functools import cache, cached_property

import pytest

import verify


def flipped(bit, chance=0.25):
    return bit ^ (random.random() < chance)


class Rappor:
    def __init__(self):
        self.permanent = {}

    def __call__(self, x):
        if x not in self.permanent:
            self.permanent[x] = flipped(x)
        return flipped(self.permanent[x])


class Lazy:
    mask = None

    def __call__(self, x):
        if self.mask is None:
            self.mask = random.getrandbits(1)
        return flipped(x ^ self.mask)


class Cached:
    @cached_property
    def mask(self):
        return random.getrandbits(1)

    def __call__(self, x):
        return flipped(x ^ self.mask)


def catches(x, known={}):  # noqa: B006
    try:
        return known[x]
    except KeyError:
        known[x] = answer = flipped(x)
        return answer


def by_default(x, known={}):  # noqa: B006
    return known.setdefault(x, flipped(x))


def hashes_once(x, known={}):  # noqa: B006
    if x not in known:
        known[x] = random.Random(x).getrandbits(1)
    return flipped(known[x])


def encodes_once(x, known={}):  # noqa: B006
    if x not in known:
        known[x] = x % 2
    return flipped(known[x])


def audit_after_use(client, **options):
    client(0), client(1)
    return verify.audit(client, inputs=[0, 1], eps=2, **options)


@pytest.mark.parametrize("trace", [None, False])
@pytest.mark.parametrize(
    "client", [Rappor(), Lazy(), Cached(), cache(flipped), catches, by_default]
)
def test_an_answer_from_before_the_audit_is_reported(client, trace):
    result = audit_after_use(client, trace=trace)
    assert result.verdict == "undecided"
    assert "not independent" in repr(result)


def test_it_is_not_traced_either():
    with pytest.raises(verify.InputError, match="keeps state"):
        audit_after_use(Rappor(), trace=True)


@pytest.mark.parametrize(
    "client", [lambda x: Rappor()(x), lambda x: Lazy()(x), hashes_once, encodes_once]
)
def test_a_fresh_client_and_a_cache_without_draws_are_proved(client):
    assert audit_after_use(client).verdict == "proved"
