import math

import numpy as np
import pytest

import mechanisms
import verify
from verify.report import canvas

TOO_STRONG = ("TV(KP, KQ) <= eps/3 * TV(P, Q)", "ldp(eps, 0)")


def lines(ax):
    return {line.get_label(): np.array(line.get_data()) for line in ax.lines}


def test_a_curve_shows_the_truth_the_bound_and_where_they_cross():
    result = verify.check(*TOO_STRONG)
    ax = result.plot(canvas.new_axes(), along={"eps": (0, 4, 81)}, **{"TV(P, Q)": 1})
    (eps, truth), (_, bound) = lines(ax)["worst case"], lines(ax)["claimed bound"]
    assert truth == pytest.approx(np.tanh(eps / 2))
    assert bound == pytest.approx(eps / 3)
    (region,) = ax.patches
    end = region.get_x() + region.get_width()
    assert math.tanh(end / 2) == pytest.approx(end / 3, abs=0.01)
    assert ax.get_xlabel() == r"$\varepsilon$"


def test_a_true_claim_has_no_false_region_and_a_set_name_can_be_the_axis():
    result = verify.check("eta_TV(K) <= tanh(eps/2)", "ldp(eps, 0)", eps=1)
    ax = result.plot(canvas.new_axes(), along={"eps": (0, 2, 9)})
    assert not ax.patches
    assert lines(ax)["worst case"][1, -1] == pytest.approx(math.tanh(1))


def test_a_map_tells_tight_slack_and_false_apart():
    result = verify.check("eta_TV(K) <= s", "ldp(0, delta)")
    ax = result.plot(canvas.new_axes(), along={"s": (0, 1, 5), "delta": (0, 1, 5)})
    delta, s = np.indices((5, 5))
    assert (ax.collections[0].get_array() == np.select([s == delta, s > delta], [0, 1], 2)).all()


def test_a_heat_map_holds_the_matrix_and_labels_stay_text():
    mechanism = verify.Mechanism([[0.75, 0.25], [0.5, 0.5]], inputs=[r"$\broken{$", "b"])
    ax = mechanism.plot(canvas.new_axes())
    assert (ax.images[0].get_array() == np.asarray(mechanism)).all()
    assert canvas.render(ax, "png")


def test_a_heat_map_marks_where_no_bound_is_finite():
    points = [{"eps": eps, "delta": delta} for eps in (1, 2) for delta in (0, "1/10")]
    ax = verify.sweep("KL(KP, KQ)", "ldp(eps, delta)", points).plot(canvas.new_axes())
    finite, marked = (mesh.get_array().mask.tolist() for mesh in ax.collections)
    assert finite == marked[::-1] == [[False, False], [True, True]]
    assert [text.get_text() for text in ax.get_legend().texts] == ["no finite bound"]


def test_a_profile_is_the_least_delta():
    ax = verify.audit(mechanisms.bsc("1/4"), eps=1).plot(canvas.new_axes())
    eps, delta = lines(ax)[r"least $\delta$"]
    assert delta == pytest.approx(np.maximum(0.75 - np.exp(eps) / 4, 0))


@pytest.mark.parametrize(
    ("words", "suffix", "start"),
    [
        (["claim", TOO_STRONG[0], "--given", TOO_STRONG[1], "--along", "eps=0:1:5"],
         "png", b"\x89PNG"),
        (["worst", "F(1, t, K)", "--given", "ldp(1, 0)", "--sweep", "t=0:1:9"], "svg", b"<?xml"),
        (["worst", "eta_TV(K)", "--given", "pml(1, 1e-7)", "--set", "inputs=1e6"], "pdf", b"%PDF"),
        (["audit", "mechanisms:bsc(eps=1)", "--tradeoff"], "svg", b"<?xml"),
        (["design", "KL(KP, KQ)", "--given", "ldp(1, 0)", "--set", "P=[.2, .8]",
          "--set", "Q=[.6, .4]"], "svg", b"<?xml"),
        (["derive", "eta_TV(K)", "--given", "ldp(eps, 0)", "--along", "eps=0:1:5"],
         "svg", b"<?xml"),
    ],
)  # fmt: skip
def test_commands_draw(cli, tmp_path, words, suffix, start):
    assert cli(*words, "--plot", tmp_path / f"figure.{suffix}")[0] in (0, 1)
    assert (tmp_path / f"figure.{suffix}").read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("words", "cause"),
    [(["--plot", "a.jpg"], ".png"), (["--along", "eps"], "--plot"),
     (["--plot", "a.png", "--along", "esp"], "free name")],
)  # fmt: skip
def test_bad_requests(cli, tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    code, _, err = cli("claim", TOO_STRONG[0], "--given", TOO_STRONG[1], *words)
    assert code == 2
    assert cause in err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("make", "shown"),
    [
        (lambda: mechanisms.bsc("1/4"), r"\frac{3}{4} & \frac{1}{4}"),
        (lambda: verify.Mechanism([[1, 0]], ["yes"], ["u", "v"]), r"\text{yes} & 1 & 0"),
        (lambda: mechanisms.randomized_response(50, 1), r"\vdots"),
        (lambda: verify.check(*TOO_STRONG), r"\text{refuted}"),
        (lambda: verify.worst_case("eta_TV(K)", "ldp(eps, 0)", eps=1), r"\approx 0.462117"),
        (lambda: verify.derive("eta_TV(K)", "ldp(log(3), delta)"), r"\delta"),
        (lambda: verify.design("TV(KP, KQ)", "ldp(log(3), 0)", P=[1, 0], Q=[0, 1]), r"\frac{1}{2}"),
        (
            lambda: verify.audit(verify.Mechanism([[1, 0], [0, 1]], ["a_%}", "b"]), eps=1),
            r"a}\_\%\}",
        ),
    ],
)
def test_notebooks_get_typeset_mathematics(make, shown):
    assert shown in make()._repr_latex_()


def test_a_counterexample_that_only_the_search_finds_is_marked():
    result = verify.check("KL(P, Q) <= KL(P, R) + KL(R, Q)")
    drawn = lines(result.plot(canvas.new_axes()))
    (x,), (y,) = drawn["counterexample"]
    assert y > np.interp(x, *drawn["claimed bound"])
    assert "fails as" in result._repr_latex_()


def test_a_notebook_says_at_which_eps_a_delta_holds():
    shown = verify.audit([["3/4", "1/4"], ["1/4", "3/4"]], eps=1)._repr_latex_()
    assert "at eps = 1" in shown
