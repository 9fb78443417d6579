import csv
import os
import random
from fractions import Fraction as F

import pandas as pd
import pytest

import verify
from verify.engine import sweeps
from verify.errors import WorkerLost
from verify.parallel import ordered_map

CASCADE = ("TV(KP, KQ)", "ldp(1, 1/10, steps=n)", [{"n": n} for n in range(1, 10)])


def bounds(results):
    return [(result.lower, result.upper) for result in results]


@pytest.mark.parametrize(
    ("objective", "given", "values"),
    [
        ("eta_TV(K)", ["pml(eps, c)", "inputs == 8"], {"c": [0.125, 0.1, 0.05, 1e-9]}),
        ("E(2, KP, KQ)", ["ldp(eps, delta)", "E(3, P, Q) <= t"],
         {"delta": [0, 1e-15, 0.2, 1], "t": [0, 0.1, 0.7, 1, 2]}),
        ("Dmax(KP, KQ)", ["ldp(eps, delta)", "TV(P, Q) <= 1/4"], {"delta": [0, 0, 0.1]}),
        ("TV(KP, KQ)", ["ldp(eps, 0)", "ldp(1/2, delta)"], {"delta": [0, 0.1, 0.5]}),
    ],
)  # fmt: skip
def test_a_sweep_agrees_with_each_point_solved_alone(objective, given, values):
    draw = random.Random(0).choice
    values = {"eps": [0, 1e-9, 0.3, "log(2)", "log(4)", 1.5, 3, 50], **values}
    points = [{name: draw(choices) for name, choices in values.items()} for _ in range(60)]
    for point, result in zip(points, verify.sweep(objective, given, points), strict=True):
        alone = verify.worst_case(objective, given, **point)
        assert max(result.lower, alone.lower) <= min(result.upper, alone.upper)
        assert result.is_closed
    assert verify.recheck(result.certificate).valid


def test_most_points_need_no_solve(monkeypatch):
    solved, solve = [], sweeps._Task.solve
    monkeypatch.setattr(sweeps._Task, "solve", lambda *args: solved.append(1) or solve(*args))
    points = [{"t": F(i, 200)} for i in range(201)]
    results = verify.sweep("F(2, t, K)", "ldp(1, 1/100)", points)
    assert len(solved) < 5
    assert results[-1].witness.name.startswith("BSC")


def test_a_bad_point_is_named():
    points = [{"eps": eps} for eps in (*range(10), -1)]
    with pytest.raises(verify.InputError, match="At the point eps = -1"):
        verify.sweep("eta_TV(K)", "ldp(eps, 0)", points)


def test_pandas_takes_a_sweep_as_it_is():
    frame = pd.DataFrame(verify.sweep("eta_TV(K)", "ldp(log(3), d)", [{"d": "1/2"}, {"d": 1}]))
    assert frame.to_dict("list") == {"d": [0.5, 1], "lower": [0.75, 1], "upper": [0.75, 1]}


def test_the_command_writes_a_grid(cli, tmp_path):
    ranges = ["--sweep", "t=0:1:5", "--sweep", "delta=0:1/2:2", "--out", tmp_path / "grid.csv"]
    assert cli("worst", "F(1, t, K)", "--given", "ldp(log(3), delta)", *ranges)[0] == 0
    rows = list(csv.DictReader((tmp_path / "grid.csv").open()))
    assert len(rows) == 10
    assert all(float(r["upper"]) == float(r["t"]) * (1 + float(r["delta"])) / 2 for r in rows)


@pytest.mark.parametrize("text", ["t", "t=0:1", "t=0:1:1", "t=0:x:5", "t=0:1:999999999"])
def test_bad_ranges(cli, text):
    assert cli("worst", "F(1, t, K)", "--sweep", text)[0] == 2


def test_an_interrupted_sweep_resumes_and_distrusts_its_journal(monkeypatch):
    expected, calls, finish = bounds(verify.sweep(*CASCADE)), [], sweeps._Task.finish

    def interrupted_at_the_sixth(task, point):
        calls.append(point["n"])
        if len(calls) == 6:
            raise KeyboardInterrupt
        return finish(task, point)

    monkeypatch.setattr(sweeps._Task, "finish", interrupted_at_the_sixth)
    with pytest.raises(KeyboardInterrupt) as stop:
        verify.sweep(*CASCADE)
    note = stop.value.__notes__[0]
    assert note.startswith("5 of 9 points are kept")
    with open(note.split(" in ")[1].split(". Run")[0], "r+") as journal:
        forged = journal.read().replace('"upper": "', '"upper": "-', 1)
        journal.seek(0)
        journal.write(forged)
    assert bounds(verify.sweep(*CASCADE)) == expected
    assert calls[6:] == ["1", "6", "7", "8", "9"]


def test_results_do_not_depend_on_the_number_of_processes():
    assert bounds(verify.sweep(*CASCADE, jobs=2)) == bounds(verify.sweep(*CASCADE))


def test_a_lost_worker_is_reported():
    with pytest.raises(WorkerLost):
        list(ordered_map(os._exit, [1, 1], jobs=2))


def test_a_dask_cluster_gives_the_same_results():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 2}
    with distributed.LocalCluster(n_workers=1, **options) as cluster:
        remote = verify.sweep(*CASCADE, jobs=cluster.scheduler_address)
        outcomes = verify.run_theorems(verify.THEOREMS[:2], jobs=cluster.scheduler_address)
    assert bounds(remote) == bounds(verify.sweep(*CASCADE))
    local = verify.run_theorems(verify.THEOREMS[:2])
    assert [o.to_dict() for o in outcomes] == [o.to_dict() for o in local]
