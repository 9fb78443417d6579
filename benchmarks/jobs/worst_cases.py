"""Certified worst cases, beside solving the same problem directly.

Each call has new numbers. The reading of the text is kept between calls, except in a job "afresh".
"""

import math
from functools import partial
from itertools import cycle, permutations

import cvxpy as cp
import numpy as np
import pyscipopt

import verify
from benchmarks.harness import Job
from verify.language.outlines import forget_outlines


def certified_theorem_1(a, delta, gamma, t):
    given = ["ldp(eps, delta)", "E(gamma, P, Q) <= t"]
    found = verify.worst_case(
        "E(gamma, KP, KQ)", given, eps=f"log({a})", delta=delta, gamma=gamma, t=t
    )
    return float(found)


def nonconvex_theorem_1(a, delta, gamma, t, inputs=2):
    """The definitions as they stand, for two inputs and two outputs."""
    model = pyscipopt.Model()
    model.hideOutput()

    def distribution(size):
        masses = [model.addVar(lb=0, ub=1) for _ in range(size)]
        model.addCons(sum(masses) == 1)
        return masses

    def limit(first, second, slope, most):
        parts = [model.addVar(lb=0) for _ in first]
        for part, x, y in zip(parts, first, second, strict=True):
            model.addCons(part >= x - slope * y)
        model.addCons(sum(parts) <= most)

    rows, p, q = (
        [distribution(2) for _ in range(inputs)],
        distribution(inputs),
        distribution(inputs),
    )
    for first, second in permutations(rows, 2):
        limit(first, second, a, delta)
    limit(p, q, gamma, t)
    value = model.addVar(lb=0, ub=1)
    model.addCons(
        value <= sum((x - gamma * y) * row[0] for x, y, row in zip(p, q, rows, strict=True))
    )
    model.setObjective(value, "maximize")
    model.setParam("limits/time", 30)
    model.optimize()
    return model.getObjVal()


def certified_pml(n, eps, c):
    return float(verify.worst_case("eta_TV(K)", "pml(eps, c)", eps=eps, c=c, inputs=n))


def pml_program(n, a, ac):
    """One column, its least entry and its largest. `ac` is a times c, to keep the program DPP."""
    v, low, high = cp.Variable(n), cp.Variable(nonneg=True), cp.Variable()
    rules = [low <= v, v <= high, high <= 1]
    rules.append(high <= ac * cp.sum(v) + (a - n * ac) * low)
    rules.append(1 - low <= ac * cp.sum(1 - v) + (a - n * ac) * (1 - high))
    return cp.Problem(cp.Maximize(v[0] - v[1]), rules)


def cvxpy_pml(n, eps, c):
    return pml_program(n, math.exp(eps), math.exp(eps) * c).solve(cp.HIGHS)


def certified_sweep(n, points):
    found = verify.sweep("eta_TV(K)", ["pml(eps, c)", f"inputs == {n}"], points)
    return [(float(result.lower), float(result.upper)) for result in found]


def cvxpy_sweep(n, points):
    a, ac = cp.Parameter(), cp.Parameter()
    problem, values = pml_program(n, a, ac), []
    for point in points:
        a.value, ac.value = math.exp(point["eps"]), math.exp(point["eps"]) * point["c"]
        values.append((problem.solve(cp.HIGHS),) * 2)
    return values


def in_turn(solve, cases):
    """Each call takes the next case, so that no cache can answer it. Returns the first answer."""
    stream, answers = cycle(cases), []

    def work():
        answers.append(solve(*next(stream)))
        return answers[0]

    return work


def afresh(solve):
    def work(*case):
        forget_outlines()
        return solve(*case)

    return work


def jobs(rng):
    def draw(low, high):
        return round(float(rng.uniform(low, high)), 6)

    cases = [(draw(4, 8), draw(0, 0.1), draw(1.5, 3), draw(0.4, 0.9)) for _ in range(200)]
    peer = in_turn(nonconvex_theorem_1, cases), partial(np.isclose, atol=1e-4)
    for name, ours in (("", certified_theorem_1), (", afresh", afresh(certified_theorem_1))):
        yield Job(f"Theorem 1, one worst case{name}", "SCIP, 2 inputs", in_turn(ours, cases), *peer)
    for n in (64, 1024):
        cases = [(n, draw(0.1, 1), draw(0.1, 0.6) / n) for _ in range(200)]
        sides = in_turn(certified_pml, cases), in_turn(cvxpy_pml, cases)
        yield Job(f"PML η_TV, N = {n}", "compact cvxpy LP", *sides)
    for count in (100, 1000):
        points = [{"eps": draw(0.01, 3), "c": draw(0.001, 0.125)} for _ in range(count)]
        sides = partial(certified_sweep, 8, points), partial(cvxpy_sweep, 8, points)
        yield Job(f"PML η_TV, N = 8, sweep of {count}", "cvxpy with Parameters", *sides)
