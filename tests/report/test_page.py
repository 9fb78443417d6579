import re
import xml.etree.ElementTree as ET

import numpy as np
import pytest

import verify
from verify.report import canvas
from verify.report.paper_figures import FIGURES

PAPER = """
[source]
title = "<script>alert(1)</script>"

[[theorem]]
id = "../../escape"
claim = "TV(KP, KQ) < tanh(eps/2)"
given = ["ldp(eps, 0)"]
provenance = "reconstructed"
verdict = "refuted"
note = "<img src=x>"

[[theorem]]
id = "mended"
claim = "TV(KP, KQ) <= tanh(eps/2)"
given = ["ldp(eps, 0)"]
provenance = "corrected"
verdict = "{}"
"""


@pytest.mark.parametrize(("expected", "exit_code"), [("proved", 0), ("refuted", 1)])
def test_a_report_of_ones_own_file(cli, tmp_path, expected, exit_code):
    (tmp_path / "paper.toml").write_text(PAPER.format(expected))
    out = tmp_path / "site"
    assert cli("report", "--file", tmp_path / "paper.toml", "--out", out)[0] == exit_code
    page = (out / "index.html").read_text()
    assert "<script" not in page
    assert "<img src=x" not in page
    assert "nothing follows about the paper" in page
    assert not re.findall(r'(?:src|href)="(?!data:|#|certificates/)', page)
    assert all(ET.fromstring(x) is not None for x in re.findall("<math.*?</math>", page, re.S))
    links = re.findall(r'href="(certificates/[^"]*)"', page)
    assert [verify.recheck(out / link).verdict for link in links] == ["refuted", "proved"]
    assert {path.name for path in tmp_path.iterdir()} == {"paper.toml", "site"}


def test_figure_1_has_the_truth_on_theorem_1_and_below_the_others():
    ax = canvas.new_axes()
    FIGURES[0].draw(ax)
    curves = {line.get_label(): np.array(line.get_ydata()) for line in ax.lines}
    assert curves["true worst case"] == pytest.approx(curves["Theorem 1"])
    assert curves["true worst case"][60] == pytest.approx(1527 / 7000)
    assert curves["Theorem 1"][60] < curves["Proposition 2"][60] < curves["data processing"][60]


def test_a_bound_with_no_input_divergence_is_drawn():
    ax = canvas.new_axes()
    next(figure for figure in FIGURES if figure.title == "Ξ against c").draw(ax)
    assert all(0 <= y <= 1 for line in ax.lines for y in line.get_ydata())
    assert len(ax.lines) >= 3
