import random
from fractions import Fraction

import pytest
from flint import fmpq
from matplotlib import mathtext

import verify
from verify.arithmetic import INF, log
from verify.language.evaluate import constant
from verify.language.parser import parse
from verify.language.syntax import name
from verify.results.document import paragraph
from verify.results.latex import to_latex
from verify.results.notation.symbols import escape_text, math_text
from verify.results.notation.tidy import tidy
from verify.results.notation.widths import LINE, abbreviated, width
from verify.results.typesetting import typeset


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("E(gamma, KP, KQ) <= delta*t", r"E_{\gamma}(KP\|KQ) \leq \delta t"),
        ("(e^eps - 1)/(e^eps + 1)", r"\frac{e^{\varepsilon} - 1}{e^{\varepsilon} + 1}"),
        ("a - (b - c) + -d", "a - (b - c) - d"),
        ("(a + b)^2*3", r"(a + b)^{2} \cdot 3"),
        ("((e^eps)^alpha)^2", r"e^{2 \alpha \varepsilon}"),
        ("x*e^a*sqrt(1/e^b)", r"x e^{a - b/2}"),
        ("a - -(b + c)*d", r"a - (-(b + c) d)"),
        ("2^(a/b*c) + 2^(a/(b*c))", r"2^{(a/b) c} + 2^{a/(b c)}"),
        ("(x^2)^(1/2)", r"(x^{2})^{1/2}"),
        ("0.707971 + 0.00001^n + 1/128", r"0.707971 + (10^{-5})^{n} + \frac{1}{128}"),
        ("tanh(x)^2*log(x)^a", r"\tanh^{2}(x) (\log(x))^{a}"),
        ("-((-(d - 1))^n - 1)", "1 - (1 - d)^{n}"),
        (name("row 2"), r"[\text{row 2}]"),
        ("minp(Q)*x", r"\min(Q) x"),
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
    assert math_text(r"\x a_$") == r"{\backslash}\text{x a}\_\$"


def test_tidying_keeps_the_value():
    rng, changed = random.Random(0), 0
    forms = ["exp({})", "({})^2", "(log(3)^({}))^-3", "exp({})^({})", "sqrt(exp({}))", "1/exp({})",
             "exp({})*({})*exp({})", "({}) - -({})", "({}) + -({})", "log(exp({}))",
             "-({} - ({}))"]  # fmt: skip

    def formula(depth):
        if not depth:
            return rng.choice(["log(6/5)", "-1/3", "-log(4/3)", "2/7"])
        return rng.choice(forms).format(*(formula(depth - 1) for _ in range(3)))

    for _ in range(150):
        node = parse(formula(2))[0]
        changed += tidy(node) != node
        assert float(constant(tidy(node))) == pytest.approx(float(constant(node)))
    assert changed > 100


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("Here a = e^eps, a ratio.", r"Here $a = e^{\varepsilon}$, a ratio."),
        ("An (eps, delta)-LDP f-divergence", r"An $(\varepsilon, \delta)$-LDP $f$-divergence"),
        ("all c (c > 0, 0 <= t <= 1)", r"all $c$ ($c > 0$, $0 \leq t \leq 1$)"),
        ("z3 5.5.0 and/or (one-event), Fano's 1/2", "z3 5.5.0 and/or (one-event), Fano's 1/2"),
        ("A mass KP(B) = r, of A", "A mass $KP(B) = r$, of $A$"),
        ("1 - TV and K(y|x)*H2", r"$1 - \mathrm{TV}$ and $K(y \mid x) H^{2}$"),
        ("then P = (1 - t) R + t P' for some", "then $P = (1 - t) R + t P'$ for some"),
        (r"50% \oops (((", r"50\% \textbackslash{}oops ((("),
    ],
)
def test_formulas_in_prose_are_set_as_mathematics(words, expected):
    assert f"\n{expected}\n" in typeset([paragraph(words)], "latex")
    assert typeset([paragraph(words)], "text") == words


def test_a_long_formula_names_what_it_repeats_and_can_be_broken():
    part = "(exp(eps) + 2*delta - T1)/(exp(eps) + 1)"
    long = parse(" + ".join(f"log({n} + {part})" for n in range(1, 6)))[0]
    first, definition = abbreviated(long, long.names)
    assert width(first) <= LINE < width(long)
    assert first.substitute({"T2": definition.args[1]}) == long
    wide = "(" + " + ".join(f"x{n}" for n in range(40)) + ")/2"
    assert r"\frac" in to_latex(wide)
    assert to_latex(wide, breakable=True).endswith(r"\Bigr)/2")


def test_mathtext_reads_the_catalogue():
    theorems = [theorem for theorem in verify.THEOREMS if not theorem.check]
    formulas = {text for theorem in theorems for text in (theorem.claim, *theorem.given)}
    shown = [to_latex(text) for text in sorted(formulas) if "[[" not in text]
    parser = mathtext.MathTextParser("path")
    assert all(parser.parse(f"${text}$").width > 0 for text in shown[:: 1 + len(shown) // 25])
