"""No verdict depends on the hash seed."""

import random
from dataclasses import dataclass
from itertools import chain

import pytest

import verify

COLOURS = {"red", "green", "blue"}


@dataclass(frozen=True)
class Key:
    name: str


def unpacks():
    first, _, _ = COLOURS
    return first


def extends():
    names = []
    names += COLOURS
    return names


def on_a_rare_branch(read, bits=0):
    def sampler(x):
        noise = [int(random.random() < 0.5) for _ in range(bits)]
        return noise, random.random() < 1e-9 and read(), x ^ (random.random() < 0.25)

    return sampler


@pytest.mark.parametrize(
    "read",
    [
        lambda: random.choice(list(COLOURS - {"red"})),
        lambda: [name for name in {"a", "b"}],  # noqa: C416
        lambda: {"a", "b"}.pop(),
        lambda: "".join({"a": 1, "b": 2}.keys() - ["c"]),
        lambda: max(COLOURS, key=len),
        lambda: f"{COLOURS}",
        lambda: [*COLOURS],
        lambda: str({"known": [COLOURS]}),
        lambda: list(chain.from_iterable(map(set, ["ab"]))),
        lambda: list(chain.from_iterable(set(word) for word in ["ab"])),
        lambda: hash("a") % 2,
        lambda: hash(Key("a")) % 2,
        lambda digest=hash: digest(b"a") % 2,
        lambda: "a".__hash__() % 2,
        unpacks,
        extends,
    ],
)
def test_a_use_of_the_hash_seed_is_refused(read):
    with pytest.raises(verify.InputError, match="between processes"):
        verify.trace(on_a_rare_branch(read), [0, 1])


@pytest.mark.parametrize(
    "read",
    [
        lambda: random.choice(sorted(COLOURS - {"red"})),
        lambda: random.choice(list(set(range(3)) - {1})),
        lambda: ("red" in COLOURS, len(COLOURS), min(COLOURS), COLOURS.issuperset(["red"])),
        lambda: {Key("a"): hash((1, 2.5))}[Key("a")],
    ],
)
def test_other_uses_of_sets_and_hashes_are_proved(read):
    assert verify.audit(on_a_rare_branch(read), inputs=[0, 1], eps="log(3)").verdict == "proved"


def test_sets_beside_a_long_output():
    claim = {"inputs": [0, 1], "eps": 2, "trace": True}
    assert verify.audit(on_a_rare_branch(lambda: min(COLOURS), 50), **claim).verdict == "proved"
    with pytest.raises(verify.InputError, match="between processes"):
        verify.audit(on_a_rare_branch(unpacks, 50), **claim)


def test_a_set_needs_the_source():
    with pytest.raises(verify.InputError, match="source of <lambda>"):
        verify.trace(eval("lambda x: list(COLOURS)[x]"), [0, 1])
