"""Files as people and programs write them, and each way in which one can be wrong."""

import json
import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import verify
from verify import InputError, Mechanism
from verify.channel.files import as_distribution, as_matrix

ROWS = [(Fraction(5, 8), Fraction(1, 4), Fraction(1, 8)), (0, Fraction(1, 2), Fraction(1, 2))]
FRAME = pd.DataFrame(np.array(ROWS, dtype=float), index=["a b", "c"], columns=["x", "y", "z"])


@pytest.fixture
def file(tmp_path):
    def write(text, name="table.csv"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "text",
    [
        "5/8, 1/4, 1/8\n0, 1/2, 1/2",
        "\ufeff0.625,0.25,0.125\r\n\r\n0,.5,5e-1\r\n,,\r\n",
        "0.625 0.25   0.125\n  0 0.5 0.5\n",
        "0,625;0,25;0,125\n0;0,5;0,5\n",
        "0,625 0,25 0,125\n0 0,5 0,5\n",
        '"0,625","0,25","0,125"\n0,"0,5","0,5"\n',
        "62.5%\t25%\t12.5%\n0%\t50%\t50%\n",
        "# saved by NumPy, 2 rows\n6.25e-01 2.5e-01 1.25e-01\n0 5e-01 5e-01\n",
        "My mechanism; version 2\n\n,,,\n,0.625,0.25,0.125\n,0,0.5,0.5\n",
        "input,1,2,3\n1,0.625,0.25,0.125\n2,0,0.5,0.5\n",
        "0,0.625,0.25,0.125\n1,0,0.5,0.5\n",
        '"x" "y" "z"\n"1" 0.625 0.25 0.125\n"2" 0 0.5 0.5\n',
        "x,y,z,input,remark\n0.625,0.25,0.125,a,fine\n0,0.5,0.5,b,fine\n",
        FRAME.to_csv(),
        FRAME.to_csv(index=False),
        FRAME.to_csv(header=False),
        FRAME.to_csv(sep=";", decimal=","),
        FRAME.to_csv(sep="\t", index_label="input"),
        pd.DataFrame(FRAME.to_numpy()).to_csv(),
        pd.DataFrame(FRAME.to_numpy()).to_csv(index=False),
        pd.DataFrame(FRAME.to_numpy()).to_string(),
    ],
)
def test_every_form_gives_the_same_exact_matrix(file, text):
    K = Mechanism.load(file(text))
    assert (list(K), K.is_exact, K.notes) == (ROWS, True, ())


def test_labels_come_from_text_json_and_frames(file):
    split = file(FRAME.to_json(orient="split"), "k.json")
    nested = file(FRAME.to_json(orient="index"), "n.json")
    for source in (file("A title\n" + FRAME.to_csv()), split, nested, FRAME):
        K = Mechanism(source)
        assert (list(K), K.inputs, K.outputs) == (ROWS, ("a b", "c"), ("x", "y", "z"))


def test_a_first_row_of_0_and_1_is_never_guessed(file):
    path = file("0,1\n0.75,0.25\n0.25,0.75\n")
    with pytest.raises(InputError, match="ambiguous"):
        Mechanism.load(path)
    assert [len(Mechanism.load(path, header=flag)) for flag in (True, False)] == [2, 3]
    assert len(Mechanism.load(file("0,1\n3/4,1/4\n1/4,3/4\n"))) == 3
    assert len(Mechanism.load(file("1,0\n0,1\n0,1\n"))) == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0.5,0.5\nnan,1", "Entry 1 in row 2 .* NaN"),
        (",0.5,0.5\n0.5,0.25,0.25\n0.5,0.25,0.25", "Entry 1 in row 1 .* empty"),
        ("1.5,-0.5\n0.5,0.5", "negative"),
        ("0.5,0.5\n0.5,0.25,0.25", "ragged"),
        ("0.9,0.3\n0.1,0.7", "transposed"),
        ("0.5,0.4\n0.5,0.5", "row 1 .* short by 0.1"),
        ("0.5,0.49\n0.5,0.5", "short by 0.01"),
        ("0.5,0.501\n0.5,0.5", "over by 0.001"),
        ("1/3,1/3,1/3\n1/3,1/3,333333/1000000", "row 2"),
        ("0.5,O.5\n0.5,0.5", "'O.5', which is not a number"),
        ("1/0,1\n1,0", "divides by 0"),
        ("1e999999999,0\n1,0", "exponents"),
        ("a,1,0\na,0,1", "labelled 'a'"),
        ("just a title\n", "no numbers"),
    ],
)
def test_each_mistake_has_its_own_message(file, text, message):
    with pytest.raises(InputError, match=message):
        Mechanism.load(file(text))


@pytest.mark.parametrize("size", [2, 100])
@pytest.mark.parametrize(
    ("entry", "message"), [(math.nan, "NaN"), (math.inf, "infinite"), (-1e-20, "negative")]
)
def test_bad_floats_never_audit_as_private(size, entry, message):
    matrix = np.eye(size)
    matrix[1, 0] = entry
    for form in (matrix, matrix.tolist()):
        with pytest.raises(InputError, match=message):
            verify.audit(form, eps=1)


def test_rows_that_miss_by_their_digits_are_rescaled_and_say_so(file):
    K = Mechanism.load(file("0.333,0.333,0.333\n0.5,0.25,0.25\n"))
    assert K[0] == (Fraction(1, 3),) * 3
    assert "rescaled" in repr(verify.audit(K))
    single = np.random.default_rng(0).dirichlet(np.ones(100), 100).astype(np.float32)
    assert np.asarray(Mechanism(single)).sum(axis=1) == pytest.approx(1, abs=1e-14)


@pytest.mark.parametrize("options", [{}, {"sep": ";", "decimal": ","}, {"sep": " ", "quoting": 2}])
@pytest.mark.parametrize("digits", [None, "%.6f"])
def test_a_large_file_is_read_like_a_small_one(file, monkeypatch, options, digits):
    frame = pd.DataFrame(np.random.default_rng(1).dirichlet(np.ones(30), 30)).rename(
        index="r {}".format
    )
    path = file("Title\n" + frame.to_csv(float_format=digits, **options) + "\n")
    slow = Mechanism.load(path)
    monkeypatch.setattr("verify.channel.text_table._LARGE", 0)
    fast = Mechanism.load(path)
    assert (fast.table.from_floats, slow.table.from_floats) == (True, False)
    assert (fast.rows, fast.inputs, fast.outputs) == (slow.rows, slow.inputs, slow.outputs)
    assert fast.is_exact == slow.is_exact == bool(digits)


def test_an_entry_too_small_for_a_float_is_not_read_as_zero(file, monkeypatch):
    monkeypatch.setattr("verify.channel.text_table._LARGE", 0)
    assert verify.audit(file("1.0,1e-400\n1.0,0.0\n"), eps=1).verdict == "refuted"


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".txt", ".json"])
@pytest.mark.parametrize("labels", [None, ["=1+1", "# two, 'or' \"2\""], ["1", "nan"]])
def test_saving_loses_nothing(tmp_path, suffix, labels):
    tiny = Fraction(1, 3**9000)
    for matrix in ([[tiny, 1 - tiny], [0, 1]], np.random.default_rng(0).dirichlet([1, 1], 2)):
        K = Mechanism(matrix, labels, labels)
        K.save(tmp_path / f"k{suffix}")
        L = Mechanism.load(tmp_path / f"k{suffix}")
        assert (L.rows, L.inputs, L.outputs, L.is_exact) == (
            K.rows,
            K.inputs,
            K.outputs,
            K.is_exact,
        )


def test_labels_stay_text_in_a_spreadsheet(tmp_path):
    Mechanism([[1]], ["@x"], ["=A1"]).save(tmp_path / "k.csv")
    assert (tmp_path / "k.csv").read_text() == ",'=A1\n'@x,1\n"


def test_npy_holds_floats_and_refuses_to_lose_anything(tmp_path):
    path = tmp_path / "k.npy"
    Mechanism(ROWS).save(path)
    assert list(Mechanism(path)) == ROWS
    with pytest.raises(InputError, match="exact"):
        Mechanism([["1/3", "2/3"]]).save(path)
    np.save(path, np.array([[{}]], dtype=object))
    with pytest.raises(InputError, match="cannot be read"):
        Mechanism(path)


@pytest.mark.parametrize(
    "text",
    [
        "0.5,0.3,0.2",
        "0,5\n0,3\n0,2\n",
        "p\n1/2\n3/10\n1/5\n",
        "a,b,c\n50,30,20\n",
        '"a","50"\n"b","30"\n"c","20"\n',
        "1,2,3\n50,30,20\n",
        "value,count\n1,5\n2,3\n3,2\n",
        "Ages\n\ncount;age\n5;young\n3;middle\n2;old\n10;Total\n",
        pd.Series([0.5, 0.3, 0.2]).to_csv(),
    ],
)
def test_distributions_are_probabilities_or_counts(file, text):
    assert list(map(str, as_distribution(file(text), "P"))) == ["1/2", "3/10", "1/5"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("age,count\nyoung,about 12\nold,5\n", "not a number"),
        ("age,count\nyoung,\nold,5\nolder,3", "empty"),
        ("young;1.200\nold;560\n", "ambiguous"),
        ("0.5\n0.4\n", "sum to 1"),
        ("1,2,3\n4,5,6\n7,8,9\n", "one row or one column"),
    ],
)
def test_a_doubtful_distribution_is_refused(file, text, message):
    with pytest.raises(InputError, match=message):
        as_distribution(file(text), "P")


def test_a_loss_matrix_keeps_its_first_row_and_its_signs(file):
    assert (
        as_matrix(file("0,1,2\n1,0,-1\n"), "L").rows
        == as_matrix([[0, 1, 2], [1.0, 0, "-1"]], "L").rows
    )


def test_settings_take_files_mechanisms_and_rounded_floats(file):
    p, q = file("a,3\nb,1\n", "p.csv"), file(json.dumps({"b": 0.5, "a": 0.5}), "q.json")
    K = Mechanism([[1, 0], [0, 1]], inputs=["b", "a"])
    assert verify.worst_case("TV(KP, KQ)", K=K, P=str(p), Q=q).upper == Fraction(1, 4)
    assert verify.worst_case("TV(P, Q)", P=p, Q=as_distribution({"b": 1, "a": 3}, "Q")).upper == 0
    assert verify.worst_case("minp(P)", P=np.ones(3) / 3).upper == Fraction(1, 3)


def test_samples_follow_the_row():
    K, rng = Mechanism(FRAME), np.random.default_rng(0)
    assert K.sample("c", rng) in ("y", "z")
    assert np.mean(K.sample("a b", rng, size=20_000) == "x") == pytest.approx(5 / 8, abs=0.02)
