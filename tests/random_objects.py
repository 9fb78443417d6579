"""Random statements about several objects, each with an instance that meets its hypotheses.

No bound may be below the instance's value, and no method may prove a claim that it breaks. For a
long run, give the seconds of processor time and the first seed:

    python tests/random_objects.py 600 1000
"""

import math
import random
import re
import sys
import time
import traceback
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from itertools import count, islice

import numpy as np
from float_values import exceeds, value
from proving import attempt, evidence_for

import verify
from verify.deadline import Deadline
from verify.engine.attempts import try_point
from verify.engine.chaining import chains
from verify.engine.provers import try_proofs
from verify.errors import OutOfTime

_DIVERGENCES = (
    "TV({}, {})", "TV({}, {})", "E(3/2, {}, {})", "KL({}, {})", "KL({}, {})", "chi2({}, {})",
    "H2({}, {})", "JS({}, {})", "Renyi(1/2, {}, {})", "Renyi(2, {}, {})", "Dmax({}, {})",
    "Dmax({}, {}, 1/10)", "zCDP({}, {})", "GDP({}, {})",
)  # fmt: skip
_OF_A_MECHANISM = (
    "eta_TV({})", "eta(2, {})", "eta_KL({})", "leakage({})", "doeblin({})", "eta_neighbours(2, {})",
)  # fmt: skip
_LIP = "against_prior(max(Dmax(A, B), Dmax(B, A)), {prior}, {of})"
# Each class, and the quantity that its level bounds.
_CLASSES = (
    *[("ldp({level}, of={of})", "between_rows(Dmax(A, B), {of})")] * 2,
    *[("ldp(log(2), {level}, of={of})", "eta(2, {of})")] * 2,
    ("dp(log(2), {level}, of={of})", "eta_neighbours(2, {of})"),
    ("rdp(2, {level}, of={of})", "between_rows(Renyi(2, A, B), {of})"),
    ("zcdp({level}, of={of})", "between_rows(zCDP(A, B), {of})"),
    ("gdp({level}, of={of})", "between_rows(GDP(A, B), {of})"),
    ("bounded_range({level}, of={of})", "between_rows(Dmax(A, B) + Dmax(B, A), {of})"),
    ("prior_pml({level}, {prior}, of={of})", "prior_PML({prior}, {of})"),
    ("lip({level}, {prior}, of={of})", _LIP),
    ("pml({level}, 1/5, of={of})", "PML(1/5, {of})"),
)
_LAWS = ("{} + {}", "{}*{}", "max({}, {})", "min({}, {})", "({} + {})/2", "sqrt({}^2 + {}^2)", "{}")
_LATE = 1.0  # seconds past the stated limit, for reading and printing


def masses(rng, size, near=None):
    """With zeros, with tiny masses, or close to another distribution."""
    choices = rng.choice([(0, 0, 1, 3), (1, 2, 3), (1, 2, 3), (1, 30, 1000), (0, 1, 5, 9)])
    while not any(weights := rng.choices(choices, k=size)):
        pass
    found = np.array(weights) / sum(weights)
    return found if near is None else near * found / (near @ found) if near @ found else found


class World:
    """Objects on two alphabets, 0 and 1. The objects that a formula was built from are `used`."""

    def __init__(self, rng):
        self.rng, self.sizes, self.used = rng, [rng.choice([2, 2, 3, 4]) for _ in "01"], []
        self.axes = {"P": (0,), "Q": (0,), "R": (0,), "S": (1,), "T": (1,), "K": (0, 1)}
        self.axes |= {"L": (0, 1), "M": (1, 0), "N": (0, 0), "O": (1, 1)}
        self.names = self.instance()

    def instance(self):
        names = {"inputs": self.sizes[0], "outputs": self.sizes[1], "n": self.rng.choice([1, 2, 3])}
        for name, axes in self.axes.items():
            size = self.sizes[axes[-1]]
            near = masses(self.rng, size) if self.rng.random() < 0.3 else None
            rows = [masses(self.rng, size, near) for _ in range(self.sizes[axes[0]])]
            names[name] = np.array(rows) if axes[1:] else rows[0]
        return names | {"q": self.rng.choice([0, 0.25, 0.5, 1])}

    def object(self, *axes, depth=1):
        rng, how = self.rng, self.rng.random() if depth else 0
        if how < 0.55:
            text = rng.choice([name for name in self.axes if self.axes[name] == axes])
        elif how < 0.85:
            middle = rng.randrange(2)
            first = self.object(*axes[:-1], middle, depth=depth - 1)
            text = f"({first} @ {self.object(middle, axes[-1], depth=0)})"
        else:
            w, parts = rng.choice(["1/2", "1/4", "q"]), [self.object(*axes, depth=0) for _ in "01"]
            text = f"({w}*{parts[0]} + (1 - {w})*{parts[1]})"
        self.used.append((text, axes))
        return text

    def mechanism(self, source):
        first, how = self.object(source, self.rng.randrange(2)), self.rng.random()
        if how < 0.55:
            return first
        if how < 0.7:
            return f"joint({first}, times={self.rng.choice('2n')})"
        return f"joint({first}, {self.object(source, self.rng.randrange(2))})"

    def pair(self, depth=1):
        axis, how = self.rng.randrange(2), self.rng.random() * (1 if depth else 0.8)
        if how < 0.8:
            after = f" @ {self.mechanism(axis)}" if how < 0.55 else ""
            return [self.object(axis) + after for _ in "01"]
        if how < 0.9:
            times = self.rng.choice("2n")
            return [f"product({x}, times={times})" for x in self.pair(0)]
        return [f"product({x}, {y})" for x, y in zip(self.pair(0), self.pair(0), strict=True)]

    def measure(self):
        first, second = (
            d.format(*self.rng.sample("AB", 2)) for d in self.rng.sample(_DIVERGENCES, 2)
        )
        return self.rng.choice(
            [
                first,
                first,
                first,
                f"{first} + {second}",
                f"max({first}, {second})",
                f"{first} - {second}/4",
            ]
        )

    def target(self):
        """A quantity, and the same with gaps for its objects."""
        rng, how, axis = self.rng, self.rng.random(), self.rng.randrange(2)
        if how < 0.5:
            form, parts = rng.choice(_DIVERGENCES), self.pair()
        elif how < 0.6:
            form = rng.choice(["MI({}, {})", "prior_PML({}, {})"])
            parts = self.object(axis), self.mechanism(axis)
        else:
            form = rng.choice(
                [f"between_rows({self.measure()}, {{}})", rng.choice(_OF_A_MECHANISM)]
            )
            both = (
                f"product({self.object(0, 1)}, {self.object(axis, 0, depth=0)})"
                if how > 0.95
                else ""
            )
            parts = [both or self.mechanism(axis)]
        return form.format(*parts), form

    def part(self, form=""):
        """A quantity of some objects that were used: if it can be, of the same form."""
        rng, (text, axes) = self.rng, self.rng.choice(self.used)
        others = [x for x, found in self.used if found == axes[:1] and x != text]
        other = rng.choice(others) if others else self.object(axes[0], depth=0)
        if not axes[1:]:
            is_kept = form in _DIVERGENCES and rng.random() < 0.6
            return (form if is_kept else rng.choice(_DIVERGENCES)).format(text, other)
        if form.count("{}") == 1 and rng.random() < 0.7:
            return form.format(text)
        if form in _DIVERGENCES and rng.random() < 0.5:
            return f"between_rows({form.format('A', 'B')}, {text})"
        forms = [*_OF_A_MECHANISM, f"between_rows({self.measure()}, {{}})", f"MI({other}, {{}})"]
        return rng.choice(forms).format(text)

    def hypotheses(self, form):
        """Each with a gap for its level, and the level at which the instance only just meets it."""
        rng = self.rng
        for text, axes in rng.sample(self.used, min(len(self.used), rng.randint(1, 4))):
            if axes[1:] and rng.random() < 0.7:
                words = {"of": text, "prior": self.object(axes[0], depth=0), "level": "{}"}
                stated, quantity = (x.format(**words) for x in rng.choice(_CLASSES))
            else:
                quantity = (
                    f"minp({text})" if not axes[1:] and rng.random() < 0.2 else self.part(form)
                )
                is_floor = quantity.startswith(("minp", "doeblin")) or rng.random() < 0.1
                stated = f"{quantity} {'>=' if is_floor else '<='} {{}}"
            if math.isfinite(level := value(quantity, self.names)):
                room = (1e-5 + abs(level) / 500) * (-1 if ">=" in stated else 1)
                level = Fraction(f"{level + room:.4g}")
                yield stated, min(level, 1) if "log(2)" in stated else level

    def known(self, formulas):
        """Some of the sizes, and now and then an object as a list."""
        named = [name for name in self.axes if re.search(rf"\b{name}\b", " ".join(formulas))]
        sizes = [
            size for size in ("inputs", "outputs") if "K" in named and self.rng.random() < 0.25
        ]
        listed = [f"{x} == {_as_list(self.names[x])}" for x in named if self.rng.random() < 0.2]
        return [f"{size} == {self.names[size]}" for size in sizes] + listed


def _as_list(array):
    if array.ndim == 2:
        return f"[{', '.join(map(_as_list, array))}]"
    exact = [Fraction(x).limit_denominator(10**8) for x in array]
    return f"[{', '.join(str(x / sum(exact)) for x in exact)}]"


def _settings(world, formulas):
    return [f"{x} == {world.names[x]}" for x in "nq" if re.search(rf"\b{x}\b", " ".join(formulas))]


def _worst_case(world, seconds):
    objective, form = world.target()
    given = [stated.format(level) for stated, level in world.hypotheses(form)]
    given += _settings(world, [objective, *given]) + world.known([objective, *given])
    yield [objective, *given]
    result = verify.worst_case(objective, given, seconds=seconds)
    assert repr(result)
    assert result.upper is None or not exceeds(value(objective, world.names), float(result.upper))
    assert result.upper is None or result.lower is None or result.lower <= result.upper
    yield "closed" if result.is_closed else "open"


def _false_claim(world, seconds):
    """Each method of proof is put to it, as the engine would stop at a counterexample."""
    smaller, form = world.target()
    stated = list(world.hypotheses(form))
    levels = {f"t{k}": float(level) for k, (_, level) in enumerate(stated)}
    is_free = world.rng.random() < 0.5
    given = [h.format(f"t{k}" if is_free else level) for k, (h, level) in enumerate(stated)]
    terms = [*levels] * 2 * is_free + [world.part(form) for _ in range(3)]
    rivals = (world.rng.choice(_LAWS).format(*world.rng.sample(terms, 2)) for _ in range(12))
    values = {bound: value(bound, world.names | levels) for bound in rivals}
    reached = min(value(smaller, world.names), 50)
    false = [bound for bound in values if exceeds(reached, values[bound])]
    larger = max(false, key=values.get, default=f"{reached - abs(reached) / 100 - 1e-4:.4f}")
    given += world.known([smaller, larger, *given])
    yield [claim := f"{smaller} <= {larger}", *given]
    if math.isnan(reached):  # a claim is not false where it has no value
        yield "no value"
    evidence, deadline = evidence_for(claim, *given), Deadline(3 * seconds)
    with suppress(OutOfTime), deadline:
        if not evidence.questions[0].coordinates:
            try_point(evidence, 0, {})
        try_proofs(evidence, 0, seconds)
        for proof in islice(chains(evidence.questions[0], [], 0, deadline), 2):
            attempt(evidence, proof, seconds=seconds)
    assert not evidence.is_established(0)
    yield "not proved"


def _plausible_claim(world, seconds):
    """One that a few instances allow. A verdict has to stand up to many more."""
    smaller, form = world.target()
    instances = [world.instance() for _ in range(60)]
    for _ in range(15):
        larger = world.rng.choice(_LAWS).format(world.part(form), world.part(form))
        broken = (exceeds(value(smaller, x), value(larger, x)) for x in instances)
        if smaller not in larger and not any(islice(broken, 4)):
            break
    yield [claim := f"{smaller} <= {larger}"]
    result = verify.check(claim, seconds=seconds)
    if result.verdict == "proved":
        assert result.proof()
        assert not any(exceeds(value(smaller, x), value(larger, x)) for x in instances)
    if result.verdict == "refuted" and (names := _of_witness(result.to_dict()["witness"])):
        assert not exceeds(value(larger, names), value(smaller, names))
    assert result.verdict == "undecided" or verify.recheck(result.certificate).valid
    yield result.verdict


def _of_witness(witness):
    """None if floats cannot follow it."""
    with suppress(ValueError, OverflowError):
        exact = {k: np.vectorize(Fraction)(x) for k, x in witness.items() if len(k) == 1}
        names = {key: float(Fraction(x)) for key, x in witness["parameters"].items()}
        is_small = "counts" not in witness and names.get("n", 1) <= 3
        if is_small and all(((x == 0) | (x > 1e-9)).all() for x in exact.values()):
            return names | {key: x.astype(float) for key, x in exact.items()}
    return None


KINDS = {"worst case": _worst_case, "false claim": _false_claim, "claim": _plausible_claim}


def judge(seed, seconds):
    """What kind of answer the statement got. A wrong one fails an assertion."""
    kind = list(KINDS)[seed % len(KINDS)]
    statement = next(stages := KINDS[kind](World(random.Random(seed)), seconds))
    start = time.process_time()
    try:
        return kind, next(stages), time.process_time() - start, statement
    except Exception as error:
        if isinstance(error, verify.InputError) and "contradictory" not in str(error):
            return kind, "bad input", time.process_time() - start, statement
        error.add_note(f"{kind}: {statement}")
        raise


def run(budget, first, seconds=0.2):
    counts = Counter()
    for seed in count(first):
        if time.process_time() > budget:
            break
        try:
            kind, answer, used, statement = judge(seed, seconds)
        except Exception:
            kind, answer, used = "any", "FAILED", 0
            print(f"seed {seed}", traceback.format_exc(-5), flush=True)
        counts[kind, answer] += 1
        if used > 3 * seconds + 2 + _LATE:
            print(f"seed {seed} took {used:.1f} s: {statement}", flush=True)
    for (kind, answer), number in sorted(counts.items()):
        print(f"{number:6} {kind}: {answer}")


if __name__ == "__main__":
    run(float(sys.argv[1]), int(sys.argv[2]))
