"""The value of a formula, by the definitions and with no code of verify.

A value is a Fraction wherever it can be. Any other, and infinity, is an `Inexact` of 2,000 bits,
whose comparisons raise TooClose where rounding could decide them.
"""

import ast
import json
import math
import operator
import re
from fractions import Fraction
from functools import reduce

import by_hand
import mpmath

mp = mpmath.mp.clone()
mp.prec = 2000
_ROUNDING = mp.mpf(2) ** -1500


class NoValue(ArithmeticError):
    """The formula is undefined here."""


class TooClose(NoValue):
    """The precision does not settle it."""


def _real(x):
    if isinstance(x, Inexact):
        return x.real
    return mp.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else mp.mpf(x)


def _operation(apply):
    return lambda x, y: Inexact(apply(_real(x), _real(y)))


def _comparison(apply):
    def compare(left, right):
        x, y = _real(left), _real(right)
        if left is not right and mp.isfinite(x - y) and abs(x - y) <= _ROUNDING * (1 + abs(x)):
            raise TooClose
        return apply(x, y)

    return compare


class Inexact:
    def __init__(self, real):
        if mp.isnan(real) or not isinstance(real, mp.mpf):
            raise NoValue
        self.real = real

    __add__ = __radd__ = _operation(operator.add)
    __mul__ = __rmul__ = _operation(operator.mul)
    __sub__, __rsub__ = _operation(operator.sub), _operation(lambda x, y: y - x)
    __lt__, __le__, __eq__ = map(_comparison, (operator.lt, operator.le, operator.eq))
    __gt__, __ge__ = map(_comparison, (operator.gt, operator.ge))

    def __truediv__(self, other):
        return _quotient(self, other)

    def __rtruediv__(self, other):
        return _quotient(other, self)

    def __neg__(self):
        return Inexact(-self.real)

    def __bool__(self):
        return self != 0

    def __float__(self):
        return float(self.real)


INF = Inexact(mp.inf)


def is_infinite(x):
    return isinstance(x, Inexact) and mp.isinf(x.real)


def _quotient(x, y):
    if y == 0:
        raise NoValue
    return Fraction(0) if is_infinite(y) and not is_infinite(x) else Inexact(_real(x) / _real(y))


def _is_exactly(x, whole):
    return not isinstance(x, Inexact) and x == whole


def _log(x):
    if x < 0:
        raise NoValue
    return -INF if x == 0 else Fraction(0) if _is_exactly(x, 1) else Inexact(mp.log(_real(x)))


def _exp(x):
    if is_infinite(x):
        return INF if x > 0 else Fraction(0)
    if abs(_real(x)) > 10**9:
        raise TooClose
    return Fraction(1) if _is_exactly(x, 0) else Inexact(mp.exp(_real(x)))


def _power(x, y):
    if _is_exactly(y, 0) or _is_exactly(x, 1):
        return Fraction(1)
    is_whole = isinstance(y, Fraction) and y.denominator == 1
    if is_whole and isinstance(x, Fraction) and abs(y) <= 10_000:
        return x**y
    if x < 0:
        if not is_whole and (is_infinite(y) or _ceil(y) != y):
            raise NoValue
        return (-1) ** int(y % 2) * _power(-x, y)
    if x == 0 and y < 0:
        raise NoValue
    return _exp(y * _log(x))


def _ceil(x):
    if not isinstance(x, Inexact):
        return Fraction(math.ceil(x))
    if is_infinite(x):
        return x
    if abs(x.real) > 10**50:
        raise TooClose
    nearest = Fraction(int(mp.nint(x.real)))
    return nearest if x < nearest else nearest + 1


def _max_ratio(p, q, delta=0):
    events = [[y for y in range(len(p)) if mask >> y & 1] for mask in range(1, 2 ** len(p))]
    masses = [(sum(p[y] for y in b) - delta, sum(q[y] for y in b)) for b in events]
    return max(Fraction(0), *(x / y if y else INF for x, y in masses if y or x > 0))


def _summed(term):
    return lambda p, q: sum(term(x, y) if y else x and INF for x, y in zip(p, q, strict=True))


_kl = _summed(lambda x, y: x and x * _log(x / y))


def _renyi(alpha, p, q):
    if is_infinite(alpha):
        return _log(_max_ratio(p, q))
    if alpha == 1:
        return _kl(p, q)
    pairs = [(x, y) for x, y in zip(p, q, strict=True) if x and (y or alpha > 1)]
    return _log(sum(y * _power(x / y, alpha) if y else INF for x, y in pairs)) / (alpha - 1)


def _curve(gamma, t, matrix):
    pairs = ((by_hand.push([t, 1 - t], [p, q]), q) for p in matrix for q in matrix)
    return max(by_hand.hockey_stick(gamma, *pair) for pair in pairs)


def _pml_ratio(c, matrix):
    if c == 0 and any(min(column) == 0 < max(column) for column in zip(*matrix, strict=True)):
        return INF
    return by_hand.pml_ratio(c, matrix)


def _prior_ratio(prior, matrix):
    masses = by_hand.push(prior, matrix)
    rows = [row for row, weight in zip(matrix, prior, strict=True) if weight]
    return max(x / mass for row in rows for x, mass in zip(row, masses, strict=True) if mass)


def _information(prior, matrix):
    output = by_hand.push(prior, matrix)
    return sum(w * _kl(row, output) for w, row in zip(prior, matrix, strict=True) if w)


RATIOS = {
    "Dmax": _max_ratio,
    "PML": _pml_ratio,
    "prior_PML": _prior_ratio,
    "leakage": lambda matrix: sum(map(max, zip(*matrix, strict=True))),
}
_WORDS = {
    **{word: lambda *args, f=f: _log(f(*args)) for word, f in RATIOS.items()},
    **{f"exp_{word}": f for word, f in RATIOS.items()},
    "inf": INF,
    "e": _exp(1),
    "exp": _exp,
    "log": _log,
    "min": min,
    "max": max,
    "minp": min,
    "sqrt": lambda x: _power(x, Fraction(1, 2)),
    "tanh": lambda x: 1 - 2 / (_exp(2 * x) + 1),
    "cosh": lambda x: (_exp(x) + _exp(-x)) / 2,
    "sinh": lambda x: (_exp(x) - _exp(-x)) / 2,
    "abs": lambda x: max(x, -x),
    "ceil": _ceil,
    "floor": lambda x: -_ceil(-x),
    "E": by_hand.hockey_stick,
    "TV": lambda p, q: by_hand.hockey_stick(1, p, q),
    "KL": _kl,
    "chi2": _summed(lambda x, y: (x - y) * (x - y) / y),
    "H2": lambda p, q: 2 - 2 * sum(_WORDS["sqrt"](x * y) for x, y in zip(p, q, strict=True)),
    "JS": lambda p, q: _information([Fraction(1, 2)] * 2, [p, q]),
    "Renyi": _renyi,
    "MI": _information,
    "eta": by_hand.least_delta,
    "eta_TV": lambda matrix: by_hand.least_delta(1, matrix),
    "eta_neighbours": lambda gamma, matrix: max(
        by_hand.least_delta(gamma, matrix[x : x + 2]) for x in range(len(matrix) - 1)
    ),
    "F": _curve,
    "doeblin": lambda matrix: sum(map(min, zip(*matrix, strict=True))),
}
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: _power,
}
_RELATIONS = {"<=": operator.le, ">=": operator.ge, "==": operator.eq}
_RELATIONS |= {"<": operator.lt, ">": operator.gt}
# Constants that the statements use, whose rational values rounding would hide.
_IDENTITIES = {"log(4)/log(2)": "2", "log(27)/log(3)": "3", "exp(log(": "(("}


def _evaluate(node, names):
    if isinstance(node, ast.Constant):
        return Fraction(node.value)
    if isinstance(node, ast.Name):
        return names[node.id]
    if isinstance(node, ast.List):
        return [_evaluate(item, names) for item in node.elts]
    if isinstance(node, ast.UnaryOp):
        return -_evaluate(node.operand, names)
    if isinstance(node, ast.BinOp):
        return _OPERATORS[type(node.op)](_evaluate(node.left, names), _evaluate(node.right, names))
    result = _WORDS[node.func.id](*(_evaluate(arg, names) for arg in node.args))
    return Fraction(result) if isinstance(result, int) else result


def value(text, names):
    """Raises NoValue."""
    text = reduce(lambda source, pair: source.replace(*pair), _IDENTITIES.items(), text)
    try:
        return _evaluate(ast.parse(text.replace("^", "**"), mode="eval").body, _WORDS | names)
    except ZeroDivisionError as error:
        raise NoValue from error


_CLASSES = {
    r"ldp\(log\((\d+)\), (.*), steps=\w+\)": r"eta(\1, K) <= \2",  # which a cascade implies
    r"ldp\(log\((\d+)\), (.*)\)": r"eta(\1, K) <= \2",
    r"dp\(log\((\d+)\), (.*)\)": r"eta_neighbours(\1, K) <= \2",
    r"pml\((.*), (.*)\)": r"PML(\2, K) <= \1",
    r"prior_pml\((.*?), (.*)\)": r"prior_PML(\2, K) <= \1",
}


def holds(relation, names):
    """Raises NoValue, or TooClose."""
    for pattern, meaning in _CLASSES.items():
        if match := re.fullmatch(pattern, relation):
            return holds(match.expand(meaning), names)
    left, op, right = re.split(r" (<=|>=|==|<|>) ", relation)
    return _RELATIONS[op](value(left, names), value(right, names))


def may_hold(relation, names):
    try:
        return holds(relation, names)
    except TooClose:
        return True


def with_outputs(names):
    matrix = names.get("K")
    pushed = {f"K{x}": by_hand.push(names[x], matrix) for x in "PQ" if matrix and x in names}
    return names | pushed


def witness_names(witness):
    objects = {key: json.dumps(witness[key]).replace('"', "") for key in "KPQ" if key in witness}
    texts = witness["parameters"] | objects
    if any(len(text) > 4000 for text in texts.values()):
        raise TooClose
    names = {key: value(text, {}) for key, text in texts.items()}
    sizes = [len(x) for x in (*names.values(), *names.get("K", ())) if isinstance(x, list)]
    if "counts" in witness or max(sizes, default=0) > 10:  # too many events to list
        raise TooClose
    return with_outputs(names)
