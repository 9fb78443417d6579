"""The files in saved/ were written by release 0.1.0, and every later release must open them."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from verify import Mechanism

SAVED = Path(__file__).parent / "saved"
ROWS = [tuple(map(Fraction, row)) for row in (["1/3", "2/3", "0"], ["1/7", "2/7", "4/7"])]
LABELS = {
    "words": (["=très, bien", "a;1"], ["0,5", "−1", "all"]),
    "numbers": (["2", "1"], ["0", "1", "2"]),
    "plain": (["0", "1"], ["0", "1", "2"]),
}


@pytest.mark.parametrize("suffix", ["csv", "tsv", "json"])
@pytest.mark.parametrize("name", LABELS)
def test_exact_entries_and_labels(name, suffix):
    K = Mechanism.load(SAVED / f"{name}.{suffix}")
    assert (list(K), K.is_exact) == (ROWS, True)
    assert (list(map(str, K.inputs)), list(map(str, K.outputs))) == LABELS[name]


@pytest.mark.parametrize("name", ["floats.npy", "floats.txt"])
def test_floats(name):
    K, original = Mechanism.load(SAVED / name), Mechanism(np.array([[0.1, 0.9], [1 / 3, 2 / 3]]))
    assert (K.rows, K.is_exact) == (original.rows, False)
