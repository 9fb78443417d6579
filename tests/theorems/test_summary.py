from verify.theorems.catalogue import load
from verify.theorems.run import run_theorems
from verify.theorems.summary import summary


def test_the_summary_counts_verdicts_and_names_surprises(tmp_path):
    entries = {"true": ("1", "proved"), "false": ("1/3", "refuted"), "hoped": ("1/4", "proved")}
    (path := tmp_path / "own.toml").write_text(
        "".join(
            f'[[theorem]]\nid = "{key}"\nclaim = "TV(P, Q) <= {bound}"\nverdict = "{verdict}"\n'
            for key, (bound, verdict) in entries.items()
        )
    )
    text = summary(run_theorems(load(path)))
    for expected in ("1  proved", "2  refuted", "Refuted: false; hoped.", "2 of 3 entries"):
        assert expected in text
    assert "NOT AS EXPECTED: hoped (refuted, in place of proved)." in text
    assert "supported" not in text
