"""Random statements that a known instance satisfies or breaks, evaluated with no code of verify.

Each hypothesis is drawn so that the instance meets it, mostly with equality, and each claim so
that the instance narrowly breaks it. Any proof of such a claim is a bug.
"""

import math
import re
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

import by_hand

ROUNDING = 1e-9
_ENTRIES = [0, 0, 1, 1, 1, 2, 3, 9]
_VALUES = [Fraction(x) for x in ["-2", "-1", "-1/2", "0", "0", "1/3", "1/2", "1", "1", "2", "3"]]
_ON_K = ["eta_TV(K)", "eta(2, K)", "eta(g, K)", "F(2, 1/2, K)", "F(g, 1/3, K)", "doeblin(K)"]
_ON_K += ["PML(1/5, K)", "PML(1/inputs, K)", "PML(0, K)", "leakage(K)"]
_ON_A_PAIR = ["TV({}, {})", "TV({}, {})", "E(2, {}, {})", "E(g, {}, {})", "minp({})"]
_ON_A_PAIR += ["Dmax({}, {})", "Dmax({}, {}, 1/4)", "Dmax({}, {}, 1)", "chi2({}, {})", "KL({}, {})"]
_UNARY = ["exp({})", "log({})", "sqrt({})", "abs({})", "({})^2", "({})^3", "({})^11", "-({})"]
_UNARY += ["tanh({})", "ceil({})", "floor({})", "({})^(-1/2)", "2^({})", "cosh({})"]
_BINARY = ["({} + {})", "({} - {})", "({})*({})", "({})/({})", "min({}, {})", "max({}, {})"] * 2
_BINARY += ["({})^({})", "ceil(log({})/log({}))"]


class NoValue(ArithmeticError):
    """Undefined, or too close to a jump for floats to say."""


def _log(x):
    return -math.inf if x == 0 else Fraction(0) if x == 1 else math.log(x)


def _ceil(x):
    if isinstance(x, float) and abs(x - round(x)) < ROUNDING:
        raise NoValue
    return Fraction(math.ceil(x))


def _max_ratio(p, q, delta=0):
    events = [[y for y in range(len(p)) if mask >> y & 1] for mask in range(1, 2 ** len(p))]
    masses = [(sum(p[y] for y in b) - delta, sum(q[y] for y in b)) for b in events]
    return max(0, *(x / y if y else math.inf for x, y in masses if y or x > 0))


def _summed(term):
    return lambda p, q: sum(term(x, y) if y else x and math.inf for x, y in zip(p, q, strict=True))


def _curve(gamma, t, matrix):
    pairs = ((by_hand.push([t, 1 - t], [p, q]), q) for p in matrix for q in matrix)
    return max(by_hand.hockey_stick(gamma, *pair) for pair in pairs)


def _pml_ratio(c, matrix):
    if c == 0 and any(min(column) == 0 < max(column) for column in zip(*matrix, strict=True)):
        raise NoValue
    return by_hand.pml_ratio(c, matrix)


_RATIOS = {
    "Dmax": _max_ratio,
    "PML": _pml_ratio,
    "leakage": lambda matrix: sum(map(max, zip(*matrix, strict=True))),
}
_WORDS = {
    **{word: lambda *args, f=f: _log(f(*args)) for word, f in _RATIOS.items()},
    **{f"exp_{word}": f for word, f in _RATIOS.items()},
    **{word: getattr(math, word) for word in ("exp", "sqrt", "tanh", "cosh", "inf")},
    "log": _log,
    "ceil": _ceil,
    "floor": lambda x: -_ceil(-x),
    "Fraction": Fraction,
    "E": by_hand.hockey_stick,
    "TV": lambda p, q: by_hand.hockey_stick(1, p, q),
    "KL": _summed(lambda x, y: x and x * _log(x / y)),
    "chi2": _summed(lambda x, y: (x - y) ** 2 / y),
    "minp": min,
    "eta": by_hand.least_delta,
    "eta_TV": lambda matrix: by_hand.least_delta(1, matrix),
    "F": _curve,
    "doeblin": lambda matrix: sum(map(min, zip(*matrix, strict=True))),
}


def value(text, names):
    """A Fraction, or a float where a logarithm or the like enters. Raises NoValue."""
    source = re.sub(r"(?<![\w.])\d+", r"Fraction(\g<0>)", text).replace("^", "**")
    try:
        result = eval(source, _WORDS | names)
    except (ArithmeticError, ValueError, TypeError) as error:
        raise NoValue from error
    if isinstance(result, complex) or result != result:
        raise NoValue
    return result


def with_outputs(names):
    matrix = names.get("K")
    pushed = {f"K{x}": by_hand.push(names[x], matrix) for x in "PQ" if matrix and x in names}
    return names | pushed


def witness_names(witness):
    objects = {key: witness[key] for key in "KPQ" if key in witness}
    texts = witness["parameters"] | {key: str(x).replace("'", "") for key, x in objects.items()}
    return with_outputs({key: value(text, {}) for key, text in texts.items()})


def may_hold(relation, names):
    """Whether it is true, with the benefit of the doubt where floats enter."""
    if match := re.fullmatch(r"ldp\(log\((.*)\), (.*), steps=\d\)", relation):
        return may_hold(f"eta({match[1]}, K) <= {match[2]}", names)  # which a cascade implies
    left, op, right = re.split(r" (<=|>=|==|<|>) ", relation)
    x, y = value(left, names), value(right, names)
    if float in (type(x), type(y)) and math.isclose(x, y, rel_tol=ROUNDING, abs_tol=ROUNDING):
        return True
    return {"<=": x <= y, ">=": x >= y, "==": x == y, "<": x < y, ">": x > y}[op]


@dataclass
class Draw:
    """An instance, and hypotheses that it meets."""

    rng: object
    names: dict
    given: list

    @staticmethod
    def of_numbers(rng):
        draw = Draw(rng, {name: rng.choice(_VALUES) for name in "uvw"}, [])
        for name in "uvw":
            draw.confine(name)
        if rng.random() < 0.3:
            draw.given.append(f"u - v >= {draw.names['u'] - draw.names['v']}")
        return draw

    @staticmethod
    def of_mechanism(rng):
        inputs, outputs = rng.choice([2, 2, 2, 3, 4]), rng.choice([2, 2, 2, 3])
        stages = [[_distribution(rng, outputs) for _ in range(inputs)]]
        if rng.random() < 0.15:
            stages.append([_distribution(rng, outputs) for _ in range(outputs)])
        matrix = reduce(lambda rows, stage: [by_hand.push(row, stage) for row in rows], stages)
        names = {"K": matrix, "P": _distribution(rng, inputs), "Q": _distribution(rng, inputs)}
        names |= {"inputs": Fraction(inputs), "outputs": Fraction(outputs)}
        draw = Draw(rng, with_outputs(names | {"g": Fraction(rng.choice([2, 3, 6]), 2)}), [])
        if len(stages) > 1:
            delta = max(by_hand.least_delta(2, stage) for stage in stages)
            draw.given.append(f"ldp(log(2), {delta}, steps=2)")
        draw.add_hypotheses()
        return draw

    def add_hypotheses(self):
        rng = self.rng
        for name in "st"[: rng.choice([1, 2, 2])] + "z" * (rng.random() < 0.3):
            self.given.append(self.bound_on(self.quantity(), name))
        for name in ("inputs", "outputs"):
            if rng.random() < 0.5:
                self.given.append(f"{name} {rng.choice(['==', '==', '<='])} {self.names[name]}")
        for name in ("K", "P", "Q", "KP"):
            if rng.random() < 0.08:
                self.given.append(f"{name} == {_listed(self.names[name])}")

    def confine(self, name):
        x, width = self.names[name], self.rng.choice([0, Fraction(1, 100), 1, None])
        if width is not None:
            self.given += [f"{name} >= {x - width * self.rng.randrange(2)}"]
            self.given += [f"{name} <= {x + width * self.rng.randrange(2)}"]

    def quantity(self):
        if self.rng.random() < 0.4:
            return self.rng.choice(_ON_K)
        pair = self.rng.choice([("P", "Q"), ("KP", "KQ")])
        return self.rng.choice(_ON_A_PAIR).format(*self.rng.sample(pair, 2))

    def exact_text(self, quantity):
        if quantity.startswith(tuple(_RATIOS)):
            ratio = value(f"exp_{quantity}", self.names)
            return "inf" if ratio == math.inf else f"log({ratio})"
        if isinstance(x := value(quantity, self.names), float) and x != math.inf:
            raise NoValue
        return str(x)

    def bound_on(self, quantity, name):
        usual = ">=" if quantity.startswith(("minp", "doeblin")) else "<="
        op, bound = self.rng.choice([usual] * 8 + ["==", ">=", "<="]), self.exact_text(quantity)
        if self.rng.random() < 0.4 and isinstance(x := value(bound, {}), Fraction):
            self.names[bound := name] = x
            self.confine(name)
        return f"{quantity} {op} {bound}"

    def formula(self, leaves, depth):
        rng = self.rng
        if depth == 0 or rng.random() < 0.2:
            return rng.choice(leaves) if leaves and rng.random() < 0.8 else rng.choice("123")
        shape = rng.choice(_UNARY if rng.random() < 0.4 else _BINARY)
        return shape.format(*(self.formula(leaves, depth - 1) for _ in range(2)))

    def sides(self):
        parameters = [name for name in "stzuvw" if name in self.names]
        if "K" not in self.names:
            return self.formula(parameters, 3), self.formula(parameters, 2)
        targets, levels = [self.quantity(), self.quantity()], [*parameters, self.quantity()]
        depths = self.rng.choices([0, 0, 0, 1, 2], k=2)
        return self.formula(targets, depths[0]), self.formula(levels, depths[1])

    def false_claim(self):
        smaller, larger = self.sides()
        excess = value(f"{smaller} - ({larger})", self.names)
        if excess == math.inf:
            return f"{smaller} <= {larger} + 5"
        if not abs(excess) < 10**5:
            raise NoValue
        if isinstance(excess, Fraction) and self.rng.random() < 0.5:
            return f"{smaller} < {larger} + {excess}"
        return f"{smaller} <= {larger} + {Fraction(round(excess * 10**4) - 1, 10**4)}"


def _distribution(rng, size):
    while not any(weights := rng.choices(_ENTRIES, k=size)):
        pass
    return [Fraction(w, sum(weights)) for w in weights]


def _listed(x):
    return f"[{', '.join(map(_listed, x))}]" if isinstance(x, list) else str(x)


def false_statement(rng, make):
    """A draw, and a claim that its instance breaks."""
    while True:
        try:
            draw = make(rng)
            return draw, draw.false_claim()
        except NoValue:
            continue
