from fractions import Fraction

import pytest
from flint import fmpq
from matplotlib import mathtext

import verify
from verify.arithmetic import INF, log
from verify.results.latex import escape_text, to_latex


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("E(gamma, KP, KQ) <= delta*t", r"E_{\gamma}(KP\|KQ) \leq \delta\, t"),
        ("(e^eps - 1)/(e^eps + 1)", r"\frac{e^{\varepsilon} - 1}{e^{\varepsilon} + 1}"),
        ("a - (b - c) + -d", "a - (b - c) + (-d)"),
        ("(a + b)^2*3", r"{(a + b)}^{2} \cdot 3"),
        ("(e^eps)^2", r"{(e^{\varepsilon})}^{2}"),
        ("0 <= gamma_1 < my_rate", r"0 \leq \gamma_{1} < \mathrm{my\_rate}"),
        ("[[1, 0], [p, 1 - p]]", r"\begin{pmatrix} 1 & 0 \\ p & 1 - p \end{pmatrix}"),
        ([fmpq(-1, 2), Fraction(3), -INF], r"\left(-\frac{1}{2}, 3, -\infty\right)"),
        (log(fmpq(6)), r"\log(6)"),
        (1.5e-12, r"1.5 \cdot 10^{-12}"),
    ],
)
def test_notation(formula, expected):
    assert to_latex(formula) == expected


def test_text_stays_text():
    assert escape_text(r"\input{x} 5% $") == r"\textbackslash{}input\{x\} 5\% \$"


def test_mathtext_reads_the_catalogue():
    theorems = [theorem for theorem in verify.THEOREMS if not theorem.check]
    formulas = {text for theorem in theorems for text in (theorem.claim, *theorem.given)}
    shown = [to_latex(text) for text in sorted(formulas) if "[[" not in text]
    parser = mathtext.MathTextParser("path")
    assert all(parser.parse(f"${text}$").width > 0 for text in shown[:: 1 + len(shown) // 25])
