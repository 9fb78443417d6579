import random
import shutil
import subprocess

import pytest
from flint import fmpq

import verify
from verify.arithmetic import log
from verify.checker.symbolic.cases import value_at
from verify.checker.symbolic.field import Field, Meaning
from verify.language.evaluate import Scope
from verify.language.parser import parse
from verify.language.syntax import Node
from verify.results.algebra import Writer
from verify.results.region_text import region_blocks

LDP = "ldp(eps, delta)"
THEOREM_1 = (
    "E(gamma, KP, KQ) <= "
    "max(((e^eps + 2*delta - 1)*t - (gamma - 1)*(1 - delta))/(e^eps + 1), delta*t)"
)


@pytest.fixture(scope="module")
def proved():
    return verify.check(THEOREM_1, [LDP, "E(gamma, P, Q) <= t", "t <= 1"], seconds=120)


def formulas(line):
    return [part for part in line if isinstance(part, Node)]


def test_printed_multipliers_add_up_to_the_printed_bound(proved):
    blocks = list(region_blocks(proved.evidence.proofs[0]))
    sums = [(block, blocks[i + 1]) for i, block in enumerate(blocks) if block.kind == "list"]
    assert len(sums) == 2
    at = {"eps": log(fmpq(5)), "delta": fmpq(1, 7), "gamma": fmpq(3, 2), "t": fmpq(2, 3)}
    scope = Scope(at | {"M": fmpq(9, 11), "m": fmpq(0), "p": fmpq(2, 13), "q": fmpq(1, 17)})

    def excess(relation):
        left, right = parse(relation.text)[0].args
        return scope(left) - scope(right)

    for table, conclusion in sums:
        rows = map(formulas, table.lines)
        total = sum(excess(relation) * scope(weight) for relation, weight in rows)
        assert total == excess(formulas(conclusion.lines[0])[0])


def test_a_rechecked_proof_reads_the_same_and_says_what_it_trusts(proved):
    again = verify.recheck(proved.certificate)
    for text in (proved.proof(), again.proof()):
        assert "gamma >= t*(exp(eps) - 1) + 1" in text
        assert "[LDP of not B]" in text
    assert "z3" in repr(again)
    assert "Lemma (one-event)" in repr(again)
    assert again.to_dict()["lemmas"] == ["one-event"]


def test_written_formulas_keep_their_values():
    draw, field = random.Random(3), Field()
    x = [field.generator(field.index(Meaning("name", text))) for text in "uvw"]

    def polynomial():
        terms = ((draw.choice(x) - draw.randrange(2)) * draw.choice(x) for _ in range(3))
        return sum(term * fmpq(draw.randrange(-4, 5) or 1, 3) for term in terms) + draw.randrange(3)

    for _ in range(25):
        function = polynomial() / polynomial()
        text = Writer(field, {0: fmpq(1, 2), 1: fmpq(3)})(function).text
        at = [fmpq(draw.randrange(1, 10**6), 10007) for _ in x]
        written = Scope(dict(zip("uvw", at, strict=True)))(parse(text)[0])
        assert written == value_at(function, dict(enumerate(at)))


def test_files_take_their_format_from_their_names(cli, tmp_path):
    claim = ("claim", "eta_TV(K) <= tanh(my_eps/2)", "--given", "ldp(my_eps)", "--proof-file")
    for name, mark in (("why.md", "## Region 1"), ("why.tex", r"\mathrm{my\_eps}")):
        assert cli(*claim, str(tmp_path / name))[0] == 0
        assert mark in (tmp_path / name).read_text()
    assert cli(*claim, str(tmp_path / "why.pdf"))[0] == 2
    assert not (tmp_path / "why.pdf").exists()
    with pytest.raises(verify.InputError, match="markdown"):
        verify.check("1 <= 2").proof("html")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(proved, tmp_path):
    (tmp_path / "why.tex").write_text(proved.proof("latex"))
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "why.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0


def test_a_refutation_shows_its_counterexample():
    text = verify.check("eta_TV(K) <= eps/4", "ldp(eps)").proof()
    assert "Counterexample" in text
    assert "K == [[" in text


def test_scope_names_ranges_and_only_real_gaps():
    sharp = verify.check("eta_TV(K) <= 1 - 2*(1 - delta)/(e^eps + 1)", [LDP, "inputs == 3"]).scope
    assert "3 inputs and any number of outputs" in sharp
    assert "0 <= delta <= 1" in sharp
    assert "defined" not in sharp
    assert "defined" in verify.check("eta_TV(K) <= 1/delta", LDP).scope


def test_a_slack_bound_shows_its_gap_and_where_it_is_attained():
    result = verify.check("eta_TV(K) <= 1 - (1 - delta)/e^eps", LDP)
    assert "widest seen" in repr(result)
    assert "the worst case equals the bound" in repr(result)
    attained = result.to_dict()["gap"]["attained_at"]
    assert attained["delta"] == "1" or attained["eps"] == "0"


def test_a_users_own_divergence_between_rows_rests_on_sympy():
    rows = [["3/4", "1/4"], ["1/4", "3/4"]]
    own, known = (
        verify.check(f"between_rows({divergence}, K) <= 2", K=rows).trusts
        for divergence in ("Df((x - 1)^2, A, B)", "chi2(A, B)")
    )
    assert "sympy" in own[-1]
    assert "sympy" not in known[-1]


def test_scope_leaves_out_a_sum_that_is_always_1():
    always, sometimes = (
        verify.check("minp(P) <= 1/2", [f"P == [p, {rest}]"]).scope for rest in ("1 - p", "q")
    )
    assert "==" not in always
    assert "p + q == 1" in sometimes
