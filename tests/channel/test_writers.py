"""Files as pandas, NumPy, SciPy and R write them give the clean answer, or name their fault."""

import json
import math

import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

import verify
from verify import InputError, Mechanism
from verify.channel.files import as_distribution, as_matrix

ANSWERS = ["none", "some", "très", "most"]
K = pd.DataFrame(np.array([[8, 2, 2], [2, 8, 2], [4, 4, 4], [3, 3, 6]]) / 12, ANSWERS, list("xyz"))
L = pd.DataFrame([[3, 4, 9], [5, 3, 6], [9, 4, 4], [12, 5, 1]], ANSWERS, list("xyz"))
P = pd.DataFrame({"count": [50, 30, 15, 5]}, ANSWERS)
Q = pd.DataFrame({"count": [1, 3, 6, 10]}, ANSWERS)


def as_r(frame, path, mark, corner):
    """write.csv has a corner and write.table has none. Both number the rows from 1."""
    table = frame.rename_axis("answer").reset_index().rename(index=lambda i: str(i + 1))
    text = table.to_csv(sep=mark, quoting=2, float_format="%.15g", index_label=corner)
    path.write_text(text, encoding="utf-8")


def in_a_column(frame):
    return frame.rename_axis("answer").reset_index()


WITH_LABELS = {
    "index.csv": lambda x, path: x.to_csv(path),
    "column.csv": lambda x, path: in_a_column(x).to_csv(path),
    "sorted.csv": lambda x, path: in_a_column(x).set_axis([7, 2, 9, 0]).to_csv(path),
    "windows.csv": lambda x, path: x.to_csv(path, sep=";", decimal=",", encoding="cp1252"),
    "unicode.txt": lambda x, path: x.to_csv(path, sep="\t", encoding="utf-16"),
    "sheet.xlsx": lambda x, path: x.to_excel(path),
    "column.xlsx": lambda x, path: in_a_column(x).to_excel(path),
    "default.json": lambda x, path: x.to_json(path),
    "column.json": lambda x, path: in_a_column(x).to_json(path),
    "records.json": lambda x, path: in_a_column(x).to_json(path, orient="records"),
    "split.json": lambda x, path: x.to_json(path, orient="split"),
    "table.json": lambda x, path: x.to_json(path, orient="table"),
    "r.csv": lambda x, path: as_r(x, path, ",", ""),
    "r.txt": lambda x, path: as_r(x, path, " ", False),
}
WITHOUT_LABELS = {
    "savetxt.txt": lambda x, path: np.savetxt(path, x),
    "save.npy": lambda x, path: np.save(path, x),
    "savez.npz": lambda x, path: np.savez(path, x),
    "sparse.npz": lambda x, path: sparse.save_npz(path, sparse.csr_array(x)),
    "savemat.mat": lambda x, path: io.savemat(path, {"table": x, "note": "text"}),
    "market.mtx": lambda x, path: io.mmwrite(path, sparse.coo_array(x)),
    "frame.csv": lambda x, path: pd.DataFrame(x).to_csv(path),
}


def answers(K, L, P, Q):
    return [
        float(verify.audit(K, prior=P).pml),
        float(verify.worst_case("TV(KP, KQ) + loss(P, K, L)", K=K, L=L, P=P, Q=Q).upper),
        float(verify.design("loss(P, K, L)", "ldp(1, 0)", L=L, P=P)),
    ]


@pytest.fixture(scope="module")
def clean():
    p, q = (x["count"].to_numpy() / x["count"].sum() for x in (P, Q))
    pml = np.log(K.to_numpy().max(axis=0) / (p @ K.to_numpy())).max()
    value = abs((p - q) @ K.to_numpy()).sum() / 2 + p @ (K * L).sum(axis=1).to_numpy()
    return [pml, value, float(verify.design("loss(P, K, L)", "ldp(1, 0)", L=L.to_numpy(), P=p))]


@pytest.mark.parametrize("name", WITH_LABELS)
def test_labelled_files_are_matched_in_any_order(tmp_path, clean, name):
    tables = {"K": K, "L": L.iloc[[2, 0, 3, 1], ::-1], "P": P[::-1], "Q": Q.iloc[[1, 0, 3, 2]]}
    for key, table in tables.items():
        WITH_LABELS[name](table, tmp_path / f"{key}{name}")
    assert answers(*(tmp_path / f"{key}{name}" for key in tables)) == pytest.approx(clean)


@pytest.mark.parametrize("name", WITHOUT_LABELS)
def test_plain_arrays_are_matched_by_position(tmp_path, clean, name):
    for key, table in zip("KLPQ", (K, L, P, Q), strict=True):
        WITHOUT_LABELS[name](table.to_numpy(), tmp_path / f"{key}{name}")
    assert answers(*(tmp_path / f"{key}{name}" for key in "KLPQ")) == pytest.approx(clean)


@pytest.mark.parametrize("name", ["savetxt.txt", "frame.csv", "savemat.mat"])
@pytest.mark.parametrize("kind", [np.float32, np.float64])
@pytest.mark.parametrize("places", [3, 16])
def test_rounded_floats(tmp_path, name, kind, places):
    WITHOUT_LABELS[name](K.to_numpy().round(places).astype(kind), tmp_path / name)
    least = float(Mechanism(tmp_path / name).epsilon())
    assert least == pytest.approx(math.log(4), abs=0.002 if places == 3 else 1e-6)


def test_an_array_is_chosen_by_its_name(tmp_path):
    np.savez(path := tmp_path / "both.npz", P=[3, 1], Q=[1, 1])
    assert verify.worst_case("TV(P, Q)", P=path, Q=path).upper == 0.25
    with pytest.raises(InputError, match=r"2 arrays \(P, Q\), and none is called K"):
        Mechanism(path)


@pytest.mark.parametrize("suffix", ["xlsx", "npz", "mat", "mtx", "rds"])
def test_a_damaged_file_is_bad_input(tmp_path, suffix):
    (path := tmp_path / f"k.{suffix}").write_bytes(b"PK\x03\x04\0 and no more")
    with pytest.raises(InputError, match="Save it"):
        Mechanism(path)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("l.json", L.to_json()),
        ("l.json", json.dumps(L.to_dict("index"))),
        ("l.csv", "grade,wait,act\n1,2,7\n2,6,3\n3,8,1\n"),
        ("l.csv", "dose,wait,act\n30,2,7\n10,6,3\n20,8,1\n"),
        ("l.csv", "id,name,wait,act\n17,a,2,7\n4,b,6,3\n"),
        ("l.csv", pd.DataFrame([[0, 1, 4], [1, 0, 1], [4, 1, 0]]).to_csv(header=False)),
        ("l.csv", "1,2,7\n2,6,3\n"),
        ("l.txt", "Two words\n3 4 9\n5 3 6\n"),
        ("l.csv", "0,1,2\n3,4,9\n5,3,6\n"),
        ("l.csv", "grade,1,2,3\nlow,3,4,9\nhigh,5,3,6\n"),
    ],
)
def test_losses_with_two_readings_are_refused(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match="ambiguous"):
        verify.design("worst_loss(K, L)", "ldp(1, 0)", L=tmp_path / name)


@pytest.mark.parametrize(
    "text",
    [
        "0,1,2\n1,0,1\n2,1,0\n",
        "Two words\n0 1 2\n1 0 1\n2 1 0\n",
        "a,b,c\n0,1,2\n1,0,1\n2,1,0\n",
        ",1,2,3\n1,0,1,2\n2,1,0,1\n3,2,1,0\n",
        "a,b,c,age\n0,1,2,18-25\n1,0,1,26-40\n2,1,0,41-99\n",
        ",a,b,c,Total\nx,0,1,2,3\ny,1,0,1,2\nz,2,1,0,3\nTotal,3,2,3,8\n",
    ],
)
def test_losses_with_one_reading_are_read(tmp_path, text):
    (path := tmp_path / "l.csv").write_text(text)
    assert as_matrix(path, "L").rows == ((0, 1, 2), (1, 0, 1), (2, 1, 0))


def test_losses_with_an_action_to_spare_are_read(tmp_path):
    (path := tmp_path / "l.csv").write_text("0,5,2\n1,0,2\n")
    assert as_matrix(path, "L").rows == ((0, 5, 2), (1, 0, 2))


def test_a_mechanism_whose_columns_sum_to_one_too_is_not_oriented_by_a_guess(tmp_path):
    cyclic = pd.DataFrame([[0.5, 0.3, 0.2], [0.2, 0.5, 0.3], [0.3, 0.2, 0.5]])
    cyclic.to_json(path := tmp_path / "k.json")
    with pytest.raises(InputError, match="ambiguous"):
        Mechanism(path)


def test_another_table_settles_a_first_line_of_0(tmp_path):
    (path := tmp_path / "p.csv").write_text("0\n3\n1\n")
    with pytest.raises(InputError, match="ambiguous"):
        as_distribution(path, "P")
    assert verify.worst_case("TV(P, Q)", P=path, Q=[0.5, 0.5]).upper == 0.25
    assert verify.worst_case("TV(P, Q)", P=path, Q=[0.5, 0.25, 0.25]).upper == 0.5


@pytest.mark.parametrize(
    ("last", "message"),
    [("0.5,0.25,0.25\n1", "ragged"), ("1,nan", "NaN"), ("1,true", "not a number")],
)
def test_a_fault_late_in_a_large_file_is_found(tmp_path, last, message):
    (path := tmp_path / "k.csv").write_text("0.250000,0.750000\n" * 8000 + f"{last}\n.5,.5\n.5,.5")
    with pytest.raises(InputError, match=message):
        Mechanism(path)
