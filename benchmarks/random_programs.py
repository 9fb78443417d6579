"""Trace random programs in two ways, and run them: python -m benchmarks.random_programs

One trace follows every branch with real values. The other keeps values symbolic and merges
branches. Their laws must be equal, and real runs must agree with them.
"""

import argparse
import linecache
import random
import sys
import warnings
from collections import Counter

from verify.auditing.samplers.laws.agreement import require_rows
from verify.auditing.samplers.laws.finite import row_of
from verify.auditing.samplers.sampler import read_sampler
from verify.auditing.samplers.tracing.refusal import Untraceable
from verify.auditing.samplers.tracing.tracer import STRATEGIES, traces

PROGRAM = """
import random
import numpy as np

def pure(p, q):
    if p:
        return q
    return 1 - q

def impure(items, p):
    items[0] = p
    return 1

def program(x):
    a, b, u = x, 0, random.random()
    items = alias = [0, x]
    table, vector, grid = {{0: 0}}, np.zeros(2, int), np.zeros((2, 2))
    view = vector[1:]
{}
    return a, b, items, alias, table, vector, view[0], grid
"""
ATOMS = """a; b; a; b; x; 0; 1; 2; True; items[0]; items[-1]; len(items); vector[0]; view[0];
    table[0]; grid[0, 1]; random.randrange(2); (u < .25); (u > .5); int(u * 4);
    (random.random() < .25); np.random.binomial(1, .25); random.choice([0, 2])"""
EXPRESSIONS = """(? + ?); (? * ?); (? and ?); (? or ?); (not ?); (? if ? else ?); (? == ?);
    (? < ? < ?); max(?, ?); min(?, ?, ?); pure(?, ?); impure(items, ?); int(?); bool(?); abs(?);
    (? % 2); (? in (?, ?)); sum([?, ?]); [?, ?][bool(?)]; int(vector.sum()); round(? / 2);
    np.where(?, ?, ?)[()]; (? is True); any(k > ? for k in items); (b := ?); table.get(?, 1);
    (lambda: ?)(); sorted([?, ?])[0]; np.clip(?, 0, 1); len(f'{?}'); isinstance(?, int)"""
STATEMENTS = """a = ?; b = ?; a = b = ?; a += ?; b *= ?; a, b = b, a; u = random.random();
    items.append(?); items[0] = ?; alias[-1] += ?; alias += [?]; alias = items[:]; alias = items;
    items[bool(?)] = ?; items[:1] = [?]; table[0] += ?; table[int(?)] = 1; random.shuffle(items);
    vector[0] = ?; vector[1] += ?; view[0] += ?; vector[int(bool(?))] = 2; vector[vector > 0] -= 1;
    vector = vector ^ (np.random.rand(2) < .5); vector += int(a); view = vector[::-1];
    view = vector.copy(); vector[np.random.rand(2) < .5] = b; grid[0][1] = ?; grid[:, 1] += vector;
    view = grid.T.ravel(); grid = grid.T + 1; vector = np.roll(vector, 1); vector.sort();
    items = [k + ? for k in items]; vector = np.array([?, ?], int)"""


def filled(rng, options, depth=0):
    first, *rest = rng.choice(options.split(";")).strip().split("?")
    for part in rest:
        is_atom = depth > 1 or rng.random() < 0.5
        first += filled(rng, ATOMS if is_atom else EXPRESSIONS, depth + 1) + part
    return first


def block(rng, depth, exits, count=0):
    for _ in range(count or rng.randint(1, 2)):
        kind, indent = rng.random(), "    " * depth
        if kind < 0.35 and depth < 4:
            yield indent + filled(rng, "if ?:; if u < .5:; if random.random() < .5:")
            yield from block(rng, depth + 1, exits)
            if rng.random() < 0.5:
                yield indent + "else:"
                yield from block(rng, depth + 1, exits)
        elif kind < 0.42 and depth == 1:
            yield indent + "for _ in range(2):"
            yield from block(rng, depth + 1, "continue; break; return ?")
        else:
            yield indent + filled(rng, exits if kind > 0.93 and depth > 1 else STATEMENTS)


def source_of(seed):
    return PROGRAM.format("\n".join(block(random.Random(seed), 1, "return ?", 4)))


def outcome(seed):
    source, name, space = source_of(seed), f"program {seed}", {"__name__": "program"}
    linecache.cache[name] = len(source), None, source.splitlines(True), name
    with warnings.catch_warnings(action="ignore"):
        try:
            exec(compile(source, name, "exec"), space)
            sampler = read_sampler(space["program"], [0, 1])
            found = [next(traces(sampler, False, [strategy])) for strategy in STRATEGIES[:2]]
        except (SyntaxError, ValueError):  # InputError is one
            return "not traced"
        plain, merged = ([row_of(trace, x) for x in (0, 1)] for trace in found)
        try:
            require_rows(sampler, plain)
        except Untraceable:
            return "wrong"
    return "equal" if [r.masses for r in plain] == [r.masses for r in merged] else "wrong"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--programs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0, help="of the first program")
    given, counts = parser.parse_args(), Counter()
    for seed in range(given.seed, given.seed + given.programs):
        counts[found := outcome(seed)] += 1
        if found == "wrong":
            print(f"# seed {seed}{source_of(seed).partition('[1:]')[2]}", flush=True)
    print(dict(counts))
    return int(counts["wrong"] > 0)


if __name__ == "__main__":
    sys.exit(main())
