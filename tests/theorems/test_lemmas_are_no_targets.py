"""A result that is an instance of one lemma is assumed, and must not pass for a derived one."""

from pathlib import Path

import verify
from verify.checker.chaining.steps import lemma_statement
from verify.engine.chaining.matching import matches
from verify.language.reader import read_claim
from verify.language.syntax import apply, in_order
from verify.reductions.structure import STRUCTURAL_LEMMAS
from verify.theorems.catalogue import THEOREMS, load

PUBLISHED = sorted((Path(__file__).parents[2] / "benchmarks" / "published").glob("*.toml"))
FORMS = [
    (name, apply("<=", *sides))
    for name, lemma in STRUCTURAL_LEMMAS.items()
    for form in lemma.forms
    if "; " not in form
    for sides in in_order(lemma_statement(form).goals[0])
]


def restated(claim, given=(), **settings):
    """The lemmas of which it is an instance, with each level read as the quantity it bounds."""
    statement = read_claim(claim, given, settings)
    bounds = (sides for h in statement.hypotheses for sides in in_order(h))
    levels = {high.text: low for low, high in bounds if high.op == "name" and low.objects}
    goals = [apply("<=", *x).substitute(levels) for g in statement.goals for x in in_order(g)]
    return {name for name, form in FORMS for goal in goals if any(matches(form, goal, {}))}


def test_a_lemma_is_recognised_in_other_words():
    assert restated("zcdp(a + b, of=joint(L, K))", ["zcdp(b)", "zcdp(a, of=L)"]) == {"products"}
    assert restated("TV(Q, P) >= TV(KQ, KP)") == {"data-processing"}
    assert not restated("TV(KP, KQ) <= tanh(eps/2)*TV(P, Q)", ["ldp(eps, 0)"])


def assumed(theorem):
    """Those of them on which its proof rests. `additivity` is `products` among the facts."""
    if theorem.check or not (found := restated(theorem.claim, theorem.given, **theorem.settings)):
        return set()
    used = verify.check(theorem.claim, theorem.given, **theorem.settings).lemmas
    return found & {"products" if name == "additivity" else name for name in used}


def test_no_entry_of_the_catalogue_is_assumed():
    assert [theorem.id for theorem in THEOREMS if assumed(theorem)] == []


def test_a_published_result_that_is_assumed_says_so():
    entries = [theorem for path in PUBLISHED for theorem in load(path)]
    found = [(theorem, name) for theorem in entries for name in assumed(theorem)]
    assert [(x.id, name) for x, name in found if f"restates the lemma {name}" not in x.note] == []
