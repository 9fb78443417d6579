"""Random statements that a known instance satisfies or breaks, evaluated with no code of verify.

Each hypothesis is drawn so that the instance meets it, mostly with equality, and each claim so
that the instance narrowly breaks it. Any proof of such a claim is a bug.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

import by_hand
from exact_values import RATIOS, NoValue, is_infinite, value, with_outputs

_ENTRIES = [0, 0, 1, 1, 1, 2, 3, 9]
_VALUES = [Fraction(x) for x in ["-2", "-1", "-1/2", "0", "0", "1/3", "1/2", "1", "1", "2", "3"]]
_ON_K = ["eta_TV(K)", "eta(2, K)", "eta(g, K)", "F(2, 1/2, K)", "F(g, 1/3, K)", "doeblin(K)"]
_ON_K += ["PML(1/5, K)", "PML(1/inputs, K)", "PML(0, K)", "leakage(K)", "MI(P, K)"]
_ON_K += ["prior_PML(P, K)", "prior_PML({prior}, K)", "MI({prior}, K)", "TV(P, {prior})"]
_ON_A_PAIR = ["TV({}, {})", "TV({}, {})", "E(2, {}, {})", "E(g, {}, {})", "minp({})"]
_ON_A_PAIR += ["Dmax({}, {})", "Dmax({}, {}, 1/4)", "Dmax({}, {}, 1)", "chi2({}, {})", "KL({}, {})"]
_ON_A_PAIR += ["H2({}, {})", "JS({}, {})", "Renyi(g, {}, {})", "Renyi(1/2, {}, {})"]
_ON_A_PAIR += ["Renyi(inf, {}, {})", "E(g + 1, {}, {})"]
_UNARY = ["exp({})", "log({})", "sqrt({})", "abs({})", "({})^2", "({})^3", "({})^11", "-({})"]
_UNARY += ["tanh({})", "ceil({})", "floor({})", "({})^(-1/2)", "2^({})", "cosh({})"]
_UNARY += ["({})^(log(4)/log(2))", "({})^(log(27)/log(3))", "({})^sqrt(2)", "({})^(e - 1)"]
_UNARY += ["({} - 1)^(log(4)/log(2))", "sinh({})", "min({}, inf)", "({})^0"]
_BINARY = ["({} + {})", "({} - {})", "({})*({})", "({})/({})", "min({}, {})", "max({}, {})"] * 2
_BINARY += ["({})^({})", "ceil(log({})/log({}))"]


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
        if rng.random() < 0.2:
            self.given.append(f"K == {self.matrix_with_parameters()}")
        if rng.random() < 0.3:
            self.given.append(self.privacy_class())

    def matrix_with_parameters(self):
        """K, with a parameter in the place of the first entry of some rows. Zeros stay zeros."""
        rows = [list(row) for row in self.names["K"]]
        for name, row in zip(self.rng.choice(["p", "pq"]), rows, strict=False):
            self.names[name] = row[0]
            row[:2] = name, f"{row[0] + row[1]} - {name}"
        return _listed(rows)

    def privacy_class(self):
        a, prior = self.rng.choice("1236"), self.rng.choice(["P", self.prior()])
        shape, level = self.rng.choice(
            [
                (f"ldp(log({a}), {{}})", f"eta({a}, K)"),
                (f"dp(log({a}), {{}})", f"eta_neighbours({a}, K)"),
                ("pml({}, 1/5)", "PML(1/5, K)"),
                (f"prior_pml({{}}, {prior})", f"prior_PML({prior}, K)"),
            ]
        )
        return shape.format(self.exact_text(level))

    def prior(self):
        return _listed(_distribution(self.rng, len(self.names["K"])))

    def confine(self, name):
        x, width = self.names[name], self.rng.choice([0, Fraction(1, 100), 1, None])
        if width is not None:
            self.given += [f"{name} >= {x - width * self.rng.randrange(2)}"]
            self.given += [f"{name} <= {x + width * self.rng.randrange(2)}"]

    def quantity(self):
        if self.rng.random() < 0.4:
            return self.rng.choice(_ON_K).format(prior=self.prior())
        pair = self.rng.choice([("P", "Q"), ("KP", "KQ")])
        return self.rng.choice(_ON_A_PAIR).format(*self.rng.sample(pair, 2))

    def exact_text(self, quantity):
        if quantity.startswith(tuple(RATIOS)):
            ratio = value(f"exp_{quantity}", self.names)
            return "inf" if is_infinite(ratio) else f"log({ratio})"
        if isinstance(x := value(quantity, self.names), Fraction):
            return str(x)
        if not is_infinite(x):
            raise NoValue
        return "inf"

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
        parameters = [name for name in "stzuvwpq" if name in self.names]
        if "K" not in self.names:
            return self.formula(parameters, 3), self.formula(parameters, 2)
        targets, levels = [self.quantity(), self.quantity()], [*parameters, self.quantity()]
        levels += [self.rng.choice(["inputs", "outputs"])] * (self.rng.random() < 0.3)
        depths = self.rng.choices([0, 0, 0, 1, 2], k=2)
        return self.formula(targets, depths[0]), self.formula(levels, depths[1])

    def false_claim(self):
        smaller, larger = self.sides()
        excess = value(f"{smaller} - ({larger})", self.names)
        if is_infinite(excess) and excess > 0:
            return f"{smaller} <= {larger} + 5"
        if not -(10**5) < excess < 10**5:
            raise NoValue
        if isinstance(excess, Fraction) and self.rng.random() < 0.5:
            return f"{smaller} < {larger} + {excess}"
        return f"{smaller} <= {larger} + {Fraction(round(float(excess) * 10**4) - 1, 10**4)}"

    def plausible_claim(self):
        """One that may well be true, with some room to spare."""
        smaller, larger = self.sides()
        value(f"{smaller} - ({larger})", self.names)
        return f"{smaller} <= {larger} + {self.rng.choice(['0', '1', '3', '100'])}"


def _distribution(rng, size):
    while not any(weights := rng.choices(_ENTRIES, k=size)):
        pass
    return [Fraction(w, sum(weights)) for w in weights]


def _listed(x):
    return f"[{', '.join(map(_listed, x))}]" if isinstance(x, list) else str(x)


def random_statement(rng, make, claim=Draw.false_claim):
    """A draw and a claim: by default, one that its instance breaks."""
    while True:
        try:
            draw = make(rng)
            return draw, claim(draw)
        except NoValue:
            continue
