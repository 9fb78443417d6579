"""A statement read through a kept outline is the one that a recheck reads in full."""

import random
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields

import pytest
from random_statements import Draw, random_statement

import verify
from verify.errors import InputError
from verify.language import outlines
from verify.language.outlines import forget_outlines, read_through_outline
from verify.language.reader import read_objective
from verify.language.vocabulary import CLASSES

VALUES = ["1/2", "1/2", "0.25", "0.05", "3/2", "2.5", "log(3)", "sqrt(2)", "1/e", "log(1)"]
VALUES += ["0", "1", "2", "3", "-1/3", "-log(0)", "inf", "log(-1)", "[1/2, 1/2]", "1/inputs"]
QUESTIONS = [
    ("E(g, KP, KQ)", "ldp(eps, delta)", "E(g, P, Q) <= t"),
    ("H2(KP, KQ)", "ldp(eps, t)", "TV(P, Q) <= s", "TV(P, Q) <= t", "s >= t"),
    ("E(2*t, KP, KQ)", "ldp(eps, steps=2*s)"),
    ("Renyi(1/t, KP, KQ)", "pml(eps, c)", "minp(P) >= c", "inputs <= 4*s"),
    ("eta_TV(K)", "pml(eps, c)", "inputs == 2*s"),
    ("E(inputs, KP, KQ)", "pml(t, 1/inputs)", "inputs <= s"),
    ("eta(g, K)", "pml(eps, c/inputs)"),
    ("eta_TV(K)", "pml(eps, c)", "2*s == outputs", "inputs == 3"),
    ("TV(KP, KQ) / u", "ldp(u + eps)", "u == t*s", "TV(P, Q) == t"),
    ("TV(KP, KQ)", "K == [[t, 1 - t], [s, 1 - s]]", "eps <= t", "2*t == s"),
    ("TV(P @ L, Q @ L)", "L == [[t, 1 - t], [s, 1 - s]]", "ldp(eps, of=L)"),
    ("Df(x^t, KP, KQ)", "ldp(eps)"),
    ("Df(x^2 - 1, KP, KQ)", "ldp(eps)", "between_rows(Df(abs(x - s), A, B), K) <= t"),
    ("KL(KP, KQ)", "rdp(g, eps, steps=2*s)"),
    ("TV(t*R + s*S, S) / (t - s)", "KL(R, S) <= eps"),
    ("eta_TV(product(L, times=2*t))", "ldp(eps, of=L)"),
    ("MI([t, s], K)", "rdp(g, eps)"),
    ("TV([t, 1 - t], [s, 1 - s])", "t <= s"),
    ("eta_TV(K)", "dp(eps, delta)", "between_rows(E(g, A, B), K) <= t"),
]


def reading(read, objective, given, settings):
    try:
        statement = read(objective, given, settings)
    except InputError as error:
        return str(error)
    return [repr(getattr(statement, field.name)) for field in fields(statement)]


def assert_same_readings(objective, given, rng, count):
    names = re.findall(r"\b(?:eps|delta|[cgstz])\b", " ".join([objective, *given]))
    for _ in range(count):
        settings = {n: rng.choice(VALUES[: rng.choice([4, 10, 20])]) for n in dict.fromkeys(names)}
        if rng.random() < 0.2:
            settings[rng.choice(["inputs", "outputs", "P", "unknown"])] = rng.choice(VALUES)
        if settings and rng.random() < 0.1:
            settings.popitem()
        question = objective, given, settings
        assert reading(read_through_outline, *question) == reading(read_objective, *question)


@pytest.mark.parametrize("question", QUESTIONS, ids=lambda question: question[0])
def test_it_gives_the_same_statement_or_the_same_complaint(question):
    assert_same_readings(question[0], question[1:], random.Random(0), 120)


def test_so_it_does_for_random_statements():
    rng = random.Random(1)
    for _ in range(150):
        draw, (objective, _) = random_statement(rng, Draw.of_mechanism, Draw.sides)
        assert_same_readings(objective, draw.given, rng, 4)


def test_new_numbers_need_no_new_outline(monkeypatch):
    made, outline_of = [], outlines.outline_of
    monkeypatch.setattr(
        outlines, "outline_of", lambda *a, **k: made.append(a) or outline_of(*a, **k)
    )
    forget_outlines()
    for a in range(2, 8):
        found = verify.worst_case("eta_TV(K)", "ldp(eps)", eps=f"log({a})")
        assert float(found) == pytest.approx((a - 1) / (a + 1))
    assert len(made) == 1


def test_a_certificate_does_not_depend_on_earlier_calls_or_on_threads():
    def certificate(t):
        given = ["ldp(eps, delta)", "TV(P, Q) <= t"]
        return verify.worst_case("H2(KP, KQ)", given, eps="log(3)", delta=t / 4, t=t).certificate

    limits = [n / 16 for n in range(1, 13)]
    afresh = [forget_outlines() or certificate(t) for t in limits]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(certificate, limits[::-1])) == afresh[::-1]
    assert verify.recheck(afresh[0]).valid


def test_a_class_that_is_defined_again_has_its_new_meaning(monkeypatch):
    monkeypatch.setitem(CLASSES, "close", None)
    for bound, expected in (("level", "1/2"), ("level/2", "1/4"), ("level/3", "1/6")):
        verify.define_class("close", ("level",), between_rows=f"TV(A, B) <= {bound}")
        for _ in range(2):
            assert verify.worst_case("eta_TV(K)", "close(t)", t=0.5).exact == expected
