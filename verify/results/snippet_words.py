"""Each word of the language as NumPy source, for snippets that run without this package.

The same source serves arrays of floats and arrays of Decimals.
"""

FLOATS = """import numpy as np

inf, tolerance = np.inf, 1e-9
exp, log, sqrt = np.exp, np.log, np.sqrt"""

DECIMALS = """from decimal import Decimal as D, getcontext
import numpy as np

getcontext().prec = {digits}  # floats are too coarse for this witness
inf, tolerance = D("inf"), D("1e-{trusted}")
exp, log, sqrt = (lambda x: D(x).exp()), (lambda x: D(x).ln()), (lambda x: D(x).sqrt())"""

# A definition may use those before it.
DEFINITIONS = {
    "tanh": "def tanh(x): return 1 - 2 / (exp(2 * x) + 1)",
    "cosh": "def cosh(x): return (exp(x) + exp(-x)) / 2",
    "sinh": "def sinh(x): return (exp(x) - exp(-x)) / 2",
    "Phi": """def Phi(x):
    from math import erfc
    return type(tolerance)(erfc(-float(x) / 2**0.5) / 2)""",
    "phi": "def phi(x): return exp(-x * x / 2) * type(tolerance)((2 * np.pi) ** -0.5)",
    "probit": """def probit(x):
    from statistics import NormalDist
    return type(tolerance)(NormalDist().inv_cdf(float(x))) if 0 < x < 1 else inf * (2 * x - 1)""",
    "floor": "def floor(x): return x * 0 + int(np.floor(x + tolerance))",
    "ceil": "def ceil(x): return -floor(-x)",
    "product": """def product(first, *rest):
    return np.kron(first, product(*rest)) if rest else first""",
    "joint": """def joint(*parts):
    return np.array([product(*rows) for rows in zip(*parts)])""",
    "product_of_copies": "def product_of_copies(part, n): return product(*[part] * n)",
    "joint_of_copies": "def joint_of_copies(part, n): return joint(*[part] * n)",
    "by_ratios": """def by_ratios(K, *others):  # joint, with proportional columns merged
    for L in others:
        merged = {}
        for column in (x for x in joint(K, L).T if x.any()):
            key = tuple(f"{x:.9e}" if x else "" for x in column / column.max())
            merged[key] = merged.get(key, 0) + column
        K = np.array(list(merged.values())).T
    return K""",
    "between_rows": "def between_rows(f, K): return max(f(A, B) for A in K for B in K)",
    "against_prior": """def against_prior(f, B, K):
    return max(f(B * column / (B @ column), B) for column in K.T if B @ column)""",
    "E": "def E(gamma, A, B): return np.maximum(A - gamma * B, 0 * A).sum()",
    "TV": "def TV(A, B): return np.abs(A - B).sum() / 2",
    "KL": "def KL(A, B): return sum(a * log(a / b) if b else inf for a, b in zip(A, B) if a)",
    "chi2": """def chi2(A, B):
    return sum((a - b) ** 2 / b if b else inf for a, b in zip(A, B) if a or b)""",
    "H2": "def H2(A, B): return sum((sqrt(a) - sqrt(b)) ** 2 for a, b in zip(A, B))",
    "JS": "def JS(A, B): return (KL(A, (A + B) / 2) + KL(B, (A + B) / 2)) / 2",
    "Df": """def Df(f, at_zero, last_slope, A, B):
    term = lambda a, b: b * f(a / b) if a and b else a * last_slope if a else b * at_zero
    return sum(term(a, b) for a, b in zip(A, B) if a or b)""",
    "Renyi": """def Renyi(alpha, A, B):
    if alpha == 1:
        return KL(A, B)
    terms = [b * (a / b) ** alpha if b else inf * (alpha - 1) for a, b in zip(A, B) if a]
    return log(sum(max(term, 0) for term in terms)) / (alpha - 1)""",
    "Dmax": """def Dmax(A, B, delta=0):
    unmatched = A[B == 0].sum() - delta
    A, B = A[B > 0], B[B > 0]
    order = np.argsort(-A / B)
    ratio = max(0, *((unmatched + A[order].cumsum()) / B[order].cumsum()))
    return inf if unmatched > tolerance * delta else log(ratio)""",
    "zCDP": """def zCDP(A, B):  # on a grid of orders
    orders = (1 + type(tolerance)(s) for s in np.geomspace(1e-3, 200, 4000))
    with np.errstate(over="ignore"):
        return max(KL(A, B), *(d for a in orders if (d := Renyi(a, A, B) / a) < inf))""",
    "GDP": """def GDP(A, B):
    letters = sorted(((a, b) for a, b in zip(A, B) if a or b), key=lambda x: x[1] / sum(x))
    return max([0, *(probit(a) - probit(b) for a, b in np.cumsum(letters, axis=0)[:-1])])""",
    "minp": "def minp(A, counts=1): return (A / counts).min()",
    "entropy": "def entropy(A, counts=1): return -KL(A, 0 * A + counts)",
    "eta": "def eta(gamma, K): return max(E(gamma, A, B) for A in K for B in K)",
    "eta_TV": "def eta_TV(K): return eta(1, K)",
    "eta_KL": """def eta_KL(K):
    def peak(A, B):  # of a concave function, by ternary search
        A, B = A[A + B > 0], B[A + B > 0]
        g = lambda w: w * (1 - w) * ((A - B) ** 2 / (w * A + (1 - w) * B)).sum()
        low, high = tolerance, 1 - tolerance
        while high - low > tolerance:
            u, v = (2 * low + high) / 3, (low + 2 * high) / 3
            low, high = (u, high) if g(u) < g(v) else (low, v)
        return g(low)
    return max(peak(A, B) for A in K for B in K)""",
    "eta_chi2": "def eta_chi2(K): return eta_KL(K)",
    "eta_H2": "def eta_H2(K): return eta_KL(K)",
    "F": """def F(gamma, t, K):
    return max(E(gamma, t * A + (1 - t) * B, B) for A in K for B in K)""",
    "PML": """def PML(c, K, counts=1):
    counts = np.ones(len(K), dtype=int) * counts
    least = c * (counts @ K) + (1 - c * int(counts.sum())) * K.min(axis=0)
    return log(max(top / low if low else inf for top, low in zip(K.max(axis=0), least) if top))""",
    "prior_PML": """def prior_PML(A, K):
    return log(max(top / low for top, low in zip(K[A > 0].max(axis=0), A @ K) if low))""",
    "leakage": "def leakage(K): return log(K.max(axis=0).sum())",
    "doeblin": "def doeblin(K): return K.min(axis=0).sum()",
    "MI": "def MI(A, K): return sum(a * KL(row, A @ K) for a, row in zip(A, K) if a)",
    "loss": "def loss(A, K, costs): return A @ (K * costs).sum(axis=1)",
    "worst_loss": "def worst_loss(K, costs): return (K * costs).sum(axis=1).max()",
    "variance": """def variance(A, K, W=None, counts=1):
    A, K, W = (np.array(x, dtype=float) for x in (A, K, np.eye(len(K)) if W is None else W))
    scaled = K / np.sqrt(A @ K + 1e-16)
    V = np.linalg.lstsq(scaled, W.T, rcond=None)[0]
    is_biased = abs(scaled @ V - W.T).max() > 1e-7 or np.max(counts) > 1
    return inf if is_biased else type(tolerance)((V**2).sum() - (W**2 @ A).sum())""",
    "eta_neighbours": """def eta_neighbours(gamma, K, graph=None):
    graph = np.eye(len(K), k=1) if graph is None else graph
    return max([0, *(eta(gamma, K[[x, z]]) for x, z in zip(*np.nonzero(graph)))])""",
    "over_stages": """def over_stages(measure, steps, stages):
    assert len(stages) == steps
    return max(map(measure, stages))""",
}
