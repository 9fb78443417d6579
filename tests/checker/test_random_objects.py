"""Statements about several objects, and the structural lemmas, against an evaluation in floats."""

import random
from itertools import islice

import numpy as np
import pytest
from float_values import exceeds, value
from random_objects import judge, masses

from verify.checker.chaining.steps import lemma_statement
from verify.language.syntax import as_typed, in_order
from verify.reductions.structure import STRUCTURAL_LEMMAS


@pytest.mark.parametrize("seed", range(15))
def test_no_answer_is_broken_by_a_known_instance(seed):
    judge(seed, seconds=0.05)


def instance_for(rule, rng):
    """With alphabets of unlike sizes, zeros, and orders on both sides of 1."""
    axes = rule.alphabets.axes
    names = {alphabet: rng.choice([2, 3, 4]) for found in axes.values() for alphabet in found}
    for name, found in axes.items():
        rows = np.array([masses(rng, names[found[-1]]) for _ in range(names[found[0]])])
        names[name] = rows if found[1:] else rows[0]
    v, h = rng.choice([0, 0.25, 0.5]), rng.choice([1, 1.5])
    names |= {"v": v, "w": 1 - v, "h": h, "g": h + rng.choice([0, 1]), "n": rng.choice([1, 2])}
    return names | {"a": rng.choice([0.3, 1, 3]), "d": rng.choice([0, 0.3]), "t": v / 2}


def meeting(rule, names):
    """The instance with each level as low as its hypothesis allows, or None if one still fails."""
    names = {"r": 0.0, **names}
    pairs = [[as_typed(x) for x in pair] for h in rule.hypotheses for pair in in_order(h)]
    for smaller, larger in pairs:
        if larger in ("d", "r") and "(" in smaller:
            names[larger] = max(value(smaller, names), 0.0)
    is_met = not any(exceeds(value(x, names), value(y, names)) for x, y in pairs)
    return names if is_met and np.isfinite(names["r"]) else None


def is_broken(form, trials):
    rule, rng = lemma_statement(form), random.Random(0)
    sides = [list(map(as_typed, pair)) for pair in in_order(rule.goals[0])]
    drawn = (meeting(rule, instance_for(rule, rng)) for _ in range(40 * trials))
    instances = list(islice(filter(None, drawn), trials))
    assert instances, form
    return any(exceeds(*(value(x, names) for x in pair)) for names in instances for pair in sides)


@pytest.mark.parametrize("name", STRUCTURAL_LEMMAS)
def test_each_lemma_holds_in_floats(name):
    assert not [form for form in STRUCTURAL_LEMMAS[name].forms if is_broken(form, 8)]


def test_floats_notice_a_false_lemma():
    assert is_broken("prior_PML(X, joint(M, N)) <= prior_PML(X, M)", 8)
    assert is_broken("Renyi(a, X, Y) >= KL(X, Y)", 8)
    assert is_broken("eta(g, joint(M, N)) <= d; eta(h, M) <= d; h <= g", 8)
