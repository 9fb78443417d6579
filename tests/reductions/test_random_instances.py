"""State a few true things about a random instance: no upper bound may fall below its value."""

import random

import pytest
from flint import fmpq

from verify.arithmetic import above, below, is_infinite
from verify.checker.evidence import Evidence
from verify.engine.attempts import try_point
from verify.language.evaluate import Scope
from verify.language.parser import parse_expression
from verify.language.reader import read_objective
from verify.model.instance import Instance
from verify.reductions.relaxations import RELAXATIONS, relaxed

OBJECTIVES = [
    "KL(KP, KQ)", "chi2(KQ, KP)", "H2(KP, KQ)", "JS(KP, KQ) + TV(KP, KQ)/3", "Renyi(1/3, KP, KQ)",
    "Renyi(3, KQ, KP)", "KL(P, Q)", "H2(P, Q)", "E(3/2, KQ, KP)", "TV(P, Q)", "eta_KL(K)",
    "leakage(K)", "-doeblin(K)", "MI(P, K)",
]  # fmt: skip
AT_MOST = [
    "eta(2, K)", "eta(6, K)", "eta_TV(K)", "PML(1/10, K)", "PML(1/4, K)", "eta_KL(K)", "TV(P, Q)",
    "E(2, Q, P)", "Dmax(P, Q)", "Dmax(Q, P, 1/5)", "KL(P, Q)", "chi2(Q, P)", "H2(P, Q)",
    "Renyi(1/2, P, Q)", "TV(KP, KQ)", "Dmax(KQ, KP)", "chi2(KP, KQ)",
]  # fmt: skip
AT_LEAST = ["minp(P)", "minp(Q)", "minp(KP)", "minp(KQ)", "doeblin(K)"]


def distribution(rng, size):
    weights = [rng.choice([0, 1, 1, 1, 3, 8]) for _ in range(size)]
    weights[rng.randrange(size)] += 1
    return tuple(fmpq(weight, sum(weights)) for weight in weights)


def true_statements(rng, scope):
    for text in rng.sample(AT_MOST[:6], rng.randint(0, 2)) + rng.sample(AT_MOST[6:], 2):
        if not is_infinite(value := scope(parse_expression(text))):
            yield f"{text} <= {above(value, 30)}"
    for text in rng.sample(AT_LEAST, rng.randint(0, 3)):
        yield f"{text} >= {scope(parse_expression(text))}"


@pytest.mark.parametrize("seed", [*range(60), 620])
def test_no_bound_is_beaten(seed):
    rng = random.Random(seed)
    inputs, outputs = rng.randint(2, 4), rng.randint(2, 4)
    rows = tuple(distribution(rng, outputs) for _ in range(inputs))
    scope = Scope({}, Instance({"K": rows} | {name: distribution(rng, inputs) for name in "PQ"}))
    objective, given = rng.choice(OBJECTIVES), [*true_statements(rng, scope), f"inputs == {inputs}"]
    given += rng.choice([[], [], [f"outputs == {outputs}"], [f"K == {list(map(list, rows))}"]])
    evidence = Evidence(read_objective(objective, given, {}))
    weaker = [relaxed(evidence.questions[0], relaxation) for relaxation in RELAXATIONS.values()]
    for question in (evidence.questions[0], *filter(None, weaker)):
        evidence.questions[0] = question
        assert try_point(evidence, 0, {}).upper >= below(scope(parse_expression(objective)))
