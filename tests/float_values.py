"""The value of a formula in any objects, in floats, by the definitions and with no code of verify.

Every product is written out. NaN stands for no value.
"""

import ast
import operator
from functools import lru_cache, reduce

import numpy as np
from scipy.special import logsumexp, ndtri, rel_entr

_ORDERS = 1 + np.geomspace(1e-3, 1e3, 400)
_WEIGHTS = np.r_[np.geomspace(1e-9, 0.01, 100), np.linspace(0.01, 0.5, 400)]
_WEIGHTS = np.r_[_WEIGHTS, 1 - _WEIGHTS][:, None]


def _hockey_stick(gamma, p, q):
    return np.maximum(p - gamma * q, 0).sum()


def _kl(p, q):
    return rel_entr(p, q).sum()


def _losses(p, q):
    return np.log(p[p > 0]), np.log(p[p > 0] / q[p > 0])


def _renyi(alpha, p, q):
    masses, losses = _losses(p, q)
    return (
        _kl(p, q)
        if alpha == 1
        else np.log(np.exp(masses + (alpha - 1) * losses).sum()) / (alpha - 1)
    )


def _concentration(p, q):
    """From below, and to about four digits."""
    masses, losses = _losses(p, q)
    moments = logsumexp(masses + np.outer(_ORDERS - 1, losses), axis=1)
    return max(_kl(p, q), (moments / _ORDERS / (_ORDERS - 1)).max())


def _best_events(p, q):
    p, q = p[p + q > 0], q[p + q > 0]
    order = np.argsort(q / p)
    return p[order].cumsum(), q[order].cumsum()


def _max_divergence(p, q, delta=0):
    p, q = _best_events(p, q)
    return np.log(((p - delta) / q)[p > delta + 1e-14].max(initial=0))


def _gaussian_shift(p, q):
    if ((p > 0) != (q > 0)).any():
        return np.inf
    p, q = _best_events(p, q)
    return (ndtri(p[:-1]) - ndtri(q[:-1])).max(initial=0)


def _between_rows(measure, matrix):
    return np.max([measure(a, b) for a in matrix for b in matrix])


def _against_prior(measure, prior, matrix):
    masses = (prior * column for column in matrix.T)
    return np.max([measure(x / x.sum(), prior) for x in masses if x.any()])


def _le_cam(p, q):
    """From below, and to about five digits."""
    terms = (p - q) ** 2 / (_WEIGHTS * p + (1 - _WEIGHTS) * q)
    return (_WEIGHTS[:, 0] * (1 - _WEIGHTS[:, 0]) * np.nansum(terms, axis=1)).max()


def _pml(c, matrix):
    least = c * matrix.sum(axis=0) + (1 - c * len(matrix)) * matrix.min(axis=0)
    return np.log(np.nanmax(matrix.max(axis=0) / least))


def _joint(*parts, times=1):
    return np.array([reduce(np.kron, rows) for rows in zip(*parts * int(times), strict=True)])


_WORDS = {
    **{word: getattr(np, word) for word in ("exp", "log", "sqrt", "tanh")},
    "max": max,
    "min": min,
    "product": lambda *parts, times=1: reduce(np.kron, parts * int(times)),
    "joint": _joint,
    "E": _hockey_stick,
    "TV": lambda p, q: _hockey_stick(1, p, q),
    "KL": _kl,
    "chi2": lambda p, q: np.nansum((p - q) ** 2 / q),
    "H2": lambda p, q: ((np.sqrt(p) - np.sqrt(q)) ** 2).sum(),
    "JS": lambda p, q: (_kl(p, (p + q) / 2) + _kl(q, (p + q) / 2)) / 2,
    "Renyi": _renyi,
    "Dmax": _max_divergence,
    "zCDP": _concentration,
    "GDP": _gaussian_shift,
    "minp": np.min,
    "entropy": lambda p: -_kl(p, 1),
    "between_rows": _between_rows,
    "against_prior": _against_prior,
    "eta": lambda g, matrix: _between_rows(lambda a, b: _hockey_stick(g, a, b), matrix),
    "eta_TV": lambda matrix: _WORDS["eta"](1, matrix),
    "eta_neighbours": lambda g, matrix: max(
        _WORDS["eta"](g, matrix[x : x + 2]) for x in range(len(matrix) - 1)
    ),
    **dict.fromkeys(("eta_KL", "eta_chi2", "eta_H2"), lambda m: _between_rows(_le_cam, m)),
    "leakage": lambda matrix: np.log(matrix.max(axis=0).sum()),
    "doeblin": lambda matrix: matrix.min(axis=0).sum(),
    "MI": lambda p, matrix: _kl(p[:, None] * matrix, np.outer(p, p @ matrix)),
    "PML": _pml,
    "prior_PML": lambda p, matrix: _against_prior(_max_divergence, p, matrix),
}
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.MatMult: operator.matmul,
}


def _evaluate(node, names):
    if isinstance(node, ast.Constant):
        return np.float64(node.value)
    if isinstance(node, ast.Name):
        return names[node.id]
    if isinstance(node, ast.UnaryOp):
        return -_evaluate(node.operand, names)
    if isinstance(node, ast.BinOp):
        return _OPERATORS[type(node.op)](_evaluate(node.left, names), _evaluate(node.right, names))
    word, args = _WORDS[node.func.id], node.args
    if word in (_between_rows, _against_prior):
        objects = (_evaluate(arg, names) for arg in args[1:])
        return word(lambda a, b: _evaluate(args[0], names | {"A": a, "B": b}), *objects)
    keywords = {k.arg: _evaluate(k.value, names) for k in node.keywords}
    return word(*(_evaluate(arg, names) for arg in args), **keywords)


@lru_cache(maxsize=256)
def _tree(text):
    return ast.parse(text.replace("^", "**"), mode="eval").body


def value(text, names):
    with np.errstate(all="ignore"):
        return float(_evaluate(_tree(text), names))


def exceeds(first, second):
    """By more than the evaluation can be wrong."""
    return first > second + 1e-6 + 1e-3 * min(abs(second), 100)
