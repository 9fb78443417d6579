import json
import subprocess
import sys

import pytest

LIMITS = ["--given", "ldp(eps, 0.01)", "--given", "E(2.5, P, Q) <= 0.6", "--set", "eps=log(6)"]


def test_worst_rounds_outwards_and_shows_its_dual(cli):
    code, out, _ = cli("worst", "E(2.5, KP, KQ)", *LIMITS, "--json", "--proof")
    assert (code, out["exact"]) == (0, "1527/7000")
    assert out["lower"] <= 1527 / 7000 <= out["upper"] != out["lower"]
    assert out["witness"]["parameters"] == {"eps": "log(6)"}
    assert "[LDP of B]" in out["proof"]


@pytest.mark.parametrize(
    ("bound", "verdict", "exit_code"), [(0.3, "proved", 0), (0.2, "refuted", 1)]
)
def test_claim_then_recheck(cli, tmp_path, bound, verdict, exit_code):
    saved = tmp_path / "why.json"
    code, out, _ = cli("claim", f"E(2.5, KP, KQ) <= {bound}", *LIMITS, "--certificate", saved)
    assert code == exit_code
    assert out.startswith(verdict)
    assert ("BSC(1/7)" if exit_code else "BSC(99/700)") in out
    assert cli("recheck", saved)[0] == 0
    other = {"statement": f"E(2.5, KP, KQ) <= {0.5 - bound:.1f}"}
    saved.write_text(json.dumps(json.loads(saved.read_text()) | other))
    assert cli("recheck", saved)[0] == 1


def test_theorems_by_id(cli):
    code, out, _ = cli("theorems", "theorem-1", "remark-3-as-printed", "--json")
    assert code == 0
    assert [(entry["verdict"], entry["tight"]) for entry in out] == [
        ("proved", True),
        ("refuted", None),
    ]
    assert out[0].keys() >= {"id", "source", "statement", "given", "expected", "scope", "witness"}


@pytest.mark.parametrize(("expected", "exit_code"), [("refuted", 0), ("proved", 1), ("true", 2)])
def test_a_file_of_statements(cli, tmp_path, expected, exit_code):
    entry = f'[[theorem]]\nid = "mine"\nclaim = "TV(KP, KQ) <= 1/2"\nverdict = "{expected}"\n'
    (tmp_path / "paper.toml").write_text(entry)
    assert cli("theorems", "--file", tmp_path / "paper.toml")[0] == exit_code


def test_a_certificate_that_cannot_be_written(cli, tmp_path):
    code, _, err = cli("claim", "TV(P, Q) <= 1", "--certificate", tmp_path / "no" / "why.json")
    assert code == 2
    assert "Cannot write" in err
    assert not list(tmp_path.iterdir())


def test_a_value_may_start_with_a_minus(cli):
    code, out, _ = cli("worst", "-doeblin(K)", "--given", "ldp(log(3))", "--set=inputs=2", "--json")
    assert (code, out["exact"]) == (0, "-1/2")


def test_commas_get_their_own_advice(cli):
    code, _, err = cli("claim", "TV(P, Q) <= 1", "--set", "P=0.2,0.8")
    assert code == 2
    assert "square brackets" in err


@pytest.mark.parametrize(
    ("fixed", "exit_code"),
    [
        ('K = "k.csv", b = 0.5', 0),
        ('K = "k.csv", b = 0.49999999999999999999', 1),
        ("K = [[0.75, 0.25], [0.25, 0.75]], b = 1e-400", 1),
        ("K = [[0.75, 0.25], [0.25, 0.75]], b = 5e3", 0),
        ("b = nan", 2),
        ("given = 1", 2),
    ],
)
def test_the_settings_of_a_file_are_exact_and_beside_it(cli, tmp_path, fixed, exit_code):
    (tmp_path / "k.csv").write_text("3/4,1/4\n1/4,3/4\n")
    entry = 'id = "mine"\nclaim = "eta_TV(K) <= b"\nverdict = "proved"'
    (tmp_path / "paper.toml").write_text(f"[[theorem]]\n{entry}\nset = {{ {fixed} }}")
    assert cli("theorems", "--file", tmp_path / "paper.toml", "--json")[0] == exit_code


def test_what_a_sampler_prints_in_a_worker_stays_out_of_the_json(tmp_path):
    source = "import random\nprint('loaded')\ndef coin(x): return x ^ (random.random() < 0.4)"
    (tmp_path / "noisy.py").write_text(source)
    words = f"audit {tmp_path}/noisy.py:coin --inputs 0,1 --eps 1 --jobs 2 --json".split()
    words.append("--no-trace")
    done = subprocess.run([sys.executable, "-m", "verify", *words], capture_output=True, text=True)
    assert json.loads(done.stdout)["verdict"] == "supported"
    assert done.stderr.count("loaded") > 1


def test_a_long_file_is_shared_among_processes_with_the_same_result(cli, tmp_path):
    entries = (f'id = "t{n}"\nclaim = "{n} <= 30"\nverdict = "proved"' for n in range(50))
    (path := tmp_path / "paper.toml").write_text("".join(f"[[theorem]]\n{x}\n" for x in entries))
    shared = cli("theorems", "--file", path, "--json")
    assert shared == cli("theorems", "--file", path, "--json", "--jobs", "1")
    assert [entry["verdict"] for entry in shared[1]] == ["proved"] * 31 + ["refuted"] * 19
    for jobs in ("1", "2"):
        cli("report", "--file", path, "--out", tmp_path / jobs, "--jobs", jobs, "--json")
    alone, shared = ({x.name: x.read_text() for x in (tmp_path / n).rglob("*.*")} for n in "12")
    assert alone == shared
    assert len(shared) == 51
