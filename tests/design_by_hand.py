"""Design problems as plain float programs that list everything. They share no code with verify."""

from itertools import permutations, product

import numpy as np
from scipy.optimize import linprog
from scipy.special import rel_entr


def kl(p, q):
    return lambda columns: rel_entr(p @ columns, q @ columns)


def hellinger(p, q):
    return lambda columns: (np.sqrt(p @ columns) - np.sqrt(q @ columns)) ** 2


def information(p):
    return lambda columns: p @ rel_entr(columns, p @ columns)


def best_mixture(share, columns, a=None, delta=None):
    """The best mechanism whose columns are multiples of the given ones."""
    k = len(columns)
    pairs = [] if delta is None else list(permutations(range(k), 2))
    excesses = [np.maximum(columns[x] - a * columns[z], 0) for x, z in pairs]
    limits = {"A_ub": excesses, "b_ub": [delta] * len(pairs)} if pairs else {}
    return -linprog(-share(columns), A_eq=columns, b_eq=np.ones(k), **limits).fun


def levels(k, values):
    return np.array([column for column in product(values, repeat=k) if any(column)]).T


def staircase(share, k, eps):
    """The program of Kairouz, Oh and Viswanath."""
    return best_mixture(share, levels(k, [1, np.exp(-eps)]))


def vertices(priors, a):
    """Those of {0 <= s <= 1 : a prior . s >= 1 for each prior}, by Qhull."""
    from scipy.spatial import HalfspaceIntersection

    k = priors.shape[1]
    planes = np.vstack([np.eye(k), -np.eye(k), -a * priors])
    ends = np.concatenate([-np.ones(k), np.zeros(k), np.ones(len(priors))])
    inside = np.full(k, (1 + 1 / a) / 2)
    return HalfspaceIntersection(np.column_stack([planes, ends]), inside).intersections.T.clip(0, 1)


def floored_priors(k, c):
    return c + (1 - k * c) * np.eye(k)


def least_loss(prior, costs, a, delta=0, pairs=None, priors=None):
    """With a constraint for each pair of rows and each event, or for each row, output and prior."""
    k, m = costs.shape
    rows, ends = [], []
    events = np.eye(m) if delta == 0 else levels(m, [0, 1]).T
    for x, z in [] if priors is not None else pairs or permutations(range(k), 2):
        rows += [np.outer(np.eye(k)[x] - a * np.eye(k)[z], event).ravel() for event in events]
    for x, mass in product(range(k), [] if priors is None else priors):
        rows += [np.outer(np.eye(k)[x] - a * mass, event).ravel() for event in events]
    ends = [delta] * len(rows) + [0] * (k if prior is None else 1)
    losses = np.kron(np.eye(k), np.ones(m)) * costs.ravel()
    losses = losses if prior is None else (prior @ losses)[None]
    limits = np.block(
        [[np.array(rows), np.zeros((len(rows), 1))], [losses, -np.ones((len(losses), 1))]]
    )
    sums = np.column_stack([np.kron(np.eye(k), np.ones(m)), np.zeros(k)])
    bounds = [(0, None)] * (k * m) + [(None, None)]
    return linprog(np.eye(k * m + 1)[-1], limits, ends, sums, np.ones(k), bounds).fun


def second_moment(prior, queries):
    return 1 if queries is None else (queries**2 @ prior).sum()


def variance(prior, matrix, queries):
    """Of the unbiased estimates of least weighted norm."""
    scaled = np.linalg.pinv(matrix / np.sqrt(prior @ matrix)) @ queries.T
    return (scaled**2).sum() - second_moment(prior, queries)
