"""The certified capacity of a matrix, beside the convex program in floats by cvxpy."""

import cvxpy as cp
import numpy as np
from scipy.special import xlogy

import verify
from benchmarks.harness import Job


def certified(matrix):
    capacity = verify.Mechanism(matrix).capacity()
    assert capacity.upper - capacity.lower < 1e-9
    return float(capacity)


def by_cvxpy(matrix):
    prior = cp.Variable(len(matrix), nonneg=True)
    information = cp.sum(cp.entr(prior @ matrix)) + xlogy(matrix, matrix).sum(axis=1) @ prior
    return cp.Problem(cp.Maximize(information), [cp.sum(prior) == 1]).solve(cp.CLARABEL)


def jobs(rng):
    for name, concentration in (("dense", 1.0), ("peaked", 0.05)):
        matrix = rng.dirichlet(np.full(256, concentration), 256)
        yield Job(
            f"Capacity, {name} 256×256",
            "cvxpy's exponential cone",
            lambda matrix=matrix: certified(matrix),
            lambda matrix=matrix: by_cvxpy(matrix),
        )
