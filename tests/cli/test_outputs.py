"""A command checks its outputs first, destroys nothing, and sends no escape code to a terminal."""

import os
import shlex

import pytest

import verify
from verify.cli.main import main

ENTRY = '[[theorem]]\nid = "one"\nclaim = "eta_TV(K) <= 1"\nverdict = "proved"\n'
FILES = {
    "k.csv": "3/4,1/4\n1/4,3/4\n",
    "p.csv": "a,3\nb,1\n",
    "code_of_mine.py": "def flip():\n    return [[1, 0], [0, 1]]\n",
    "paper.toml": ENTRY,
    "site/index.html": "<p>Mine</p>",
    "other/certificates/one.json": "{}",
}
SWEEP = "worst TV(KP,KQ) --given TV(P,Q)<=t --set K=k.csv --sweep t=0:1:3"
DESIGN = "design MI(P,K) --given ldp(1,0) --set P=p.csv"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "link.csv").symlink_to("k.csv")
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"{SWEEP} --out k.csv", "is an input"),
        (f"{SWEEP} --out link.csv", "is an input"),
        (f"{DESIGN} --out ./p.csv", "is an input"),
        (f"{DESIGN} --out x.json --certificate x.json", "would write over"),
        ("audit k.csv --eps 2 --certificate k.csv", "is an input"),
        ("audit k.csv --eps 2 --prior p.csv --certificate p.csv", "is an input"),
        ("audit code_of_mine:flip --eps 2 --certificate code_of_mine.py", "is an input"),
        ("report --file paper.toml --out site", "not part of an earlier report"),
        ("report --file paper.toml --out other", "not part of an earlier report"),
    ],
)
def test_nothing_is_destroyed(folder, capsys, line, message):
    before = contents(folder)
    assert main(shlex.split(line)) == 2
    assert message in capsys.readouterr().err
    assert contents(folder) == before


@pytest.mark.parametrize(
    "line",
    [
        f"{SWEEP} --out nowhere/x.csv",
        f"{SWEEP} --out site",
        f"{SWEEP} --plot nowhere/x.png",
        f"{DESIGN} --out x.xlsx",
        "claim 1<=2 --certificate k.csv/x.json",
        "claim 1<=2 --proof-file nowhere/x.md",
        "claim 1<=2 --along t",
    ],
)
def test_a_bad_output_is_refused_before_the_work(monkeypatch, line):
    for name in ("sweep", "design", "check"):
        monkeypatch.setattr(verify, name, lambda *_, **__: pytest.fail("The work started."))
    assert main(shlex.split(line)) == 2


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_file_keeps_its_mode(folder, mode):
    (path := folder / "old.csv").write_text("old")
    path.chmod(mode)
    assert main(shlex.split(f"{DESIGN} --out old.csv")) == 0
    assert (verify.Mechanism(path).inputs, os.stat(path).st_mode & 0o777) == (("a", "b"), mode)


def test_a_report_replaces_an_earlier_one():
    assert [main(["report", "--file", "paper.toml"]) for _ in range(2)] == [0, 0]


@pytest.mark.parametrize(
    "line",
    ["theorems --file codes.toml", "theorems --file codes.toml x", DESIGN, "audit \x1b[2J.csv"],
)
def test_escape_codes_are_shown_as_text(folder, capsys, line):
    (folder / "codes.toml").write_text(ENTRY.replace('"one"', '"x"') + 'result = "\\u001b[2J\\r"')
    (folder / "p.csv").write_text("\x1b[2Ja,3\nb\x9b,1\n", encoding="utf-8")
    main(line.split())
    printed = "".join(capsys.readouterr())
    assert r"\x1b[2J" in printed
    assert not set(printed) & set("\x1b\r\x9b")


def test_results_and_errors_in_python_show_them_as_text_too():
    assert r"\x1b" in repr(verify.design("MI(P, K)", "ldp(1, 0)", P={"\x1b[2J": 1, "b": 1}))
    with pytest.raises(verify.InputError, match=r"\\x1b"):
        verify.check("1 <= \x1b")
