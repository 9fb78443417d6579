import random
from collections import Counter
from fractions import Fraction
from itertools import count
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import mechanisms
import verify
from verify import InputError, Mechanism

LABELLED = Mechanism([["1/3", 0, "2/3"], [0, 1, 0]], ["a", "b"], ["x", "y", "z"])


class Scripted(random.Random):
    """Gives one word over and over, and counts through the numbers below a total."""

    def __init__(self, word):
        self.word, self.calls = word, 0

    def randbytes(self, n):
        return self.word.to_bytes(4, "little") * (n // 4)

    def randrange(self, total):
        self.calls += 1
        return self.calls % total


@pytest.mark.parametrize("offset", [-1, 0, 1])
def test_a_word_is_split_exactly_where_it_straddles_two_outputs(offset):
    word = 2**32 // 3 + offset
    below = min(max(Fraction(2**32, 3) - word, 0), 1)  # the part of [word, word + 1) under 1/3
    drawn = Counter(LABELLED.sample("a", Scripted(word), 30).tolist())
    assert drawn == Counter(x=30 * below, z=30 * (1 - below))


@pytest.mark.parametrize("size", [1, 30])
@pytest.mark.parametrize("offset", [-1, 0, 1])
def test_so_is_a_float_from_numpy(offset, size):
    word, counter = 2**53 // 3 + offset, count()
    below = min(max(Fraction(2**53, 3) - word, 0), 1)
    generator = SimpleNamespace(
        choice=None,
        random=lambda shape=(): np.full(shape, word / 2**53),
        bytes=lambda n: (next(counter) % 256).to_bytes(n),
    )
    drawn = Counter(y for _ in range(30 // size) for y in LABELLED.sample("a", generator, size))
    assert drawn == Counter(x=30 * below, z=30 * (1 - below))


@pytest.mark.parametrize("size", [5, 500])
def test_a_seed_gives_what_numpys_choice_does(size):
    expected = np.random.default_rng(3).choice(list("xyz"), size, p=[1 / 3, 0, 2 / 3])
    assert list(LABELLED.sample("a", 3, size)) == list(expected)


def test_an_entry_far_below_a_floats_precision_can_be_drawn():
    class Largest(Scripted):
        def randrange(self, total):
            return total - 1

    K = Mechanism([[1 - Fraction(1, 10**40), Fraction(1, 10**40), 0]])
    assert set(K.sample([0] * 20, Largest(2**32 - 1))) == {1} == {K.sample(0, Largest(0))}
    assert set(K.sample([0] * 20, Largest(2**32 - 2))) == {0}


@pytest.mark.parametrize("rng", [random.Random(0), 0])
@pytest.mark.parametrize("kind", [list, np.array, pd.Series, pd.Categorical])
def test_each_input_gets_its_own_output(rng, kind):
    drawn = LABELLED.sample(kind(["b", "a"] * 3000), rng)
    assert set(drawn[::2]) == {"y"}
    assert np.mean(drawn[1::2] == "x") == pytest.approx(1 / 3, abs=0.04)


def test_the_default_generator_is_the_operating_systems(monkeypatch):
    monkeypatch.setattr(random, "_urandom", bytes)
    assert set(LABELLED.sample(["a"] * 100)) == {"x"} == {LABELLED.sample("a") for _ in range(30)}


def test_a_list_that_spells_a_label_is_one_input():
    pairs = LABELLED.product(LABELLED)
    assert pairs.sample(["b", "b"]) == pairs.sample(("b", "b")) == ("y", "y")
    assert pairs.sample([["b", "b"]] * 2).tolist() == [("y", "y")] * 2
    assert len(pairs.sample([])) == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((["a", "c"],), "no input 'c'"), ((["a"], 0, 5), "for one input"), (("a", "os"), "rng = ")],
)
def test_bad_input(arguments, message):
    with pytest.raises(InputError, match=message):
        LABELLED.sample(*arguments)


def test_a_draw_with_the_default_generator_is_traced_to_the_matrix():
    traced = verify.trace(lambda x: LABELLED.sample(x), ["a", "b"])
    assert dict(zip(traced.outputs, traced[0], strict=True)) == dict(
        zip("xyz", LABELLED[0], strict=True)
    )


UNARY = mechanisms.unary_encoding(40, "3/4", "1/4")
CHOSEN = Mechanism.public_choice({"u": UNARY, "r": np.eye(40, dtype=int)}, ["9/10", "1/10"])


@pytest.mark.parametrize("K", [UNARY, CHOSEN])
def test_frequencies_are_recovered_from_a_mechanism_that_is_never_written_out(K):
    reports = K.sample([3] * 3000 + [17] * 1000, random.Random(1))
    expected = np.zeros(40)
    expected[[3, 17]] = 0.75, 0.25
    assert K.estimate(reports) == pytest.approx(expected, abs=0.07)
    for bad in [(0, 1, 2), (2,) * 40, 5]:
        with pytest.raises(InputError, match="is not an output"):
            K.estimate([bad])
