"""Random samplers, for benchmarks/random_programs.py.

A hole is <s> for a scalar, <v> for a vector, <t> for a dtype, <c> for a condition on draws and
<n> for continuous noise. Options are separated by semicolons, and | starts a new line.
"""

import random
import re

HEAD = """
import bisect, collections, copy, functools, heapq, itertools, json, math, random, secrets
from fractions import Fraction
import numpy as np

def pure(p, q):
    if p:
        return q
    return 1 - q

def impure(items, p):
    items[0] = p
    return 1

def coins(count):
    for _ in range(count):
        yield random.random() < .25

def other_than(p):
    while True:
        q = random.randrange(3)
        if q != p:
            return q

class Box:
    def __init__(self, value):
        self.value = value
    def bump(self, by=1):
        self.value += by
        return self.value

def program(x, rng):
    a, b, u, box = x, 0, random.random(), Box(x)
    items = alias = [0, x]
    table, vector, grid = {0: 0}, np.zeros(2, int), np.zeros((2, 2))
    view, small, wide = vector[1:], np.array([250, x], np.uint8), np.arange(14) % 3
"""
TAIL = "    return a, b, items, alias, table, vector, view[0], grid, small, wide, box.value\n"
LEAVES = {
    "s": """a; b; a; b; x; 0; 1; 2; -1; True; .5; 200; items[0]; items[-1]; len(items); vector[0];
    view[0]; table[0]; grid[0, 1]; small[0]; wide[13]; box.value; <c>; <c>; <c>; int(u * 4);
    random.randrange(2); random.randint(-1, 1); np.random.binomial(1, .25); random.choice([0, 2]);
    rng.integers(-1, 1); rng.integers(254, 256, dtype=np.uint8); rng.choice([1.5, -.5]);
    secrets.randbits(1); random.choices([1, -2], [1, 3])[0]; rng.choice(2, p=[.25, .75]);
    min(rng.geometric(.5), 2); random.randrange(-300, 300) // 200; other_than(x); next(coins(1));
    np.int8(100); np.float32(.1); random.sample([0, 1, x], 1)[0]; Fraction(1, 2)""",
    "c": """(u < .25); (u > .5); (random.random() < .25); (rng.random() >= .5); (<n> > .25);
    (np.random.rand() < .5); (u * u < .25)""",
    "n": """rng.laplace(x); rng.normal(0, 2); random.uniform(-1, 1); rng.exponential();
    random.gauss(x, 1); -math.log(1 - random.random()); u""",
    "v": """vector; vector; small; grid[0]; grid[:, 1]; wide[:2]; wide[::7]; (rng.random(2) < .5);
    rng.integers(2, size=2); rng.binomial(1, [.25, 1]); rng.permutation(2); np.arange(2);
    rng.choice([3, 5, 7], 2, replace=False); rng.choice([-1, 1], 2); rng.multinomial(1, [.5, .5]);
    np.random.choice([2., 4., 6.], 2, False, [.5, .25, .25]); np.eye(2)[x]""",
    "t": "int; bool; float; np.uint8; np.int8; np.float32; np.uint64",
}
NODES = {
    "s": """(<s> + <s>); (<s> * <s>); (<s> - <s>); (<s> and <s>); (<s> or <s>); (not <s>);
    (<s> if <s> else <s>); (<s> == <s>); (<s> < <s> < <s>); max(<s>, <s>); min(<s>, <s>, <s>);
    pure(<s>, <s>); impure(items, <s>); int(<s>); bool(<s>); abs(<s>); (<s> % 2); (<s> % -3);
    (<s> // -2); (-<s>); (~int(<s>)); (int(<s>) << 62); (<s> ** 2); (<s> in (<s>, <s>));
    sum([<s>, <s>]); [<s>, <s>][bool(<s>)]; round(<s> / 2); np.where(<s>, <s>, <s>)[()];
    (<s> is True); any(k > <s> for k in items); (b := <s>); table.get(<s>, 1); (lambda: <s>)();
    sorted([<s>, <s>])[0]; np.clip(<s>, 0, 1); len(f'{<s>}'); isinstance(<s>, int); box.bump(<s>);
    (type(<s>) is int); <t>(<s>); np.sign(<s>); np.maximum(<s>, <s>); math.floor(<s>);
    math.copysign(1, <s>); list({<s>, <s>, 8})[0]; len(json.dumps(<s>, default=str));
    len('%s' % <s>); bisect.bisect([0, 1], <s>); sum(coins(2)); collections.Counter(items)[<s>];
    functools.reduce(pure, [<s>, <s>]); heapq.nlargest(1, [<s>, <s>])[0]; np.isscalar(<s>);
    np.round(<s>); copy.deepcopy(<s>); <v>.sum(); <v>[1]; <v>.argmax(); <v>.any(); <v>.mean();
    np.count_nonzero(<v>); <v>.tolist()[0]; (<v> @ <v>); max(<v>); len(<v>.tobytes());
    np.argmax([<n>, <n>, <n>]); np.clip(round(<n>), -1, 1); np.searchsorted([0, 1], <n>);
    rng.binomial(1, .25 + bool(<s>) / 2); np.result_type(<s>).itemsize""",
    "c": "(<n> > <n>); (<n> <= <s>); (abs(<n>) < 1); (max(<n>, 0) == 0); (not <c>)",
    "n": "(<n> + <s>); (-2 * <n>); (<n> - <n>); np.clip(<n>, -1, 1); (<s> - <n>); min(<n>, <n>)",
    "v": """(<v> + <v>); (<v> - <s>); (<s> * <v>); (<v> > <s>); (<v> == <v>); (<v> % 2); (<v> // 2);
    (<v> ** 2); (<v> / 2); abs(<v>); <v>.astype(<t>); <v>.astype(<t>, copy=False); <v>[::-1];
    np.array([<s>, <s>]); np.array([<s>, <s>], <t>); np.asarray(<v>, <t>); np.full(2, <s>);
    np.where(<v>, <v>, <s>); np.where(<c>, <s>, <v>); np.clip(<v>, 0, <s>); np.roll(<v>, int(<s>));
    np.sort(<v>); np.argsort(<v>); np.cumsum(<v>); np.round(<v>); np.minimum(<v>, <v>);
    np.logical_xor(<v>, <v>); np.ascontiguousarray(<v>); <v>.copy(); <v>.ravel(); <v>.T;
    <v>.reshape(2, 1)[:, 0]; np.append(<v>, <s>)[1:]; np.repeat(<s>, 2); np.tile(<v>, 7)[-2:];
    np.concatenate([<v>, <v>])[1:3]; np.full_like(<v>, <s>); <v>[rng.permutation(2)];
    rng.permutation(<v>); rng.choice(<v>, 2); (rng.laplace(<v>) > 0); np.stack([<v>, <v>]).sum(0);
    (rng.random(2) < <v> / 2); (np.tile(<v>, 7) * <s>)[:2]; np.squeeze(<v>); np.flip(<v>)""",
}
STATEMENTS = """a = <s>; b = <s>; a = b = <s>; a += <s>; b *= <s>; a, b = b, a; u = random.random();
    a, b = <v>; items.append(<s>); items[0] = <s>; alias[-1] += <s>; alias += [<s>];
    alias *= 1 + bool(<s>); alias = items[:]; alias = items; items[bool(<s>)] = <s>;
    items[:1] = [<s>]; items.extend(<v>); items.sort(); random.shuffle(items); table[0] += <s>;
    table[int(<s>)] = 1; table.setdefault(<s>, <s>); items = [k + <s> for k in items];
    box.value = <s>; vector[0] = <s>; vector[1] += <s>; view[0] += <s>; vector[int(bool(<s>))] = 2;
    vector[vector > 0] -= 1; vector += int(a); vector = <v>; vector = <v>; vector[:] = <v>;
    view = <v>; view = <v>|view[0] = 9; view = <v>|view *= 2; vector[<v> > 0] = <s>; vector.sort();
    grid[0][1] = <s>; grid[:, 1] += <v>; grid += <v>; view = grid.T.ravel(); grid = grid.T + 1;
    small += <v>.astype(np.uint8); small[1] = <s>; small[:] = <v>; small = small * <s>;
    wide[:2] = <v>; wide = wide + <s>; wide = wide.astype(<t>); wide[1:] = wide[:-1];
    wide = np.where(wide > 1, <s>, wide); wide = wide * np.tile(<v>, 7); rng.shuffle(vector);
    np.add.at(vector, [0, 0], int(<s>)); np.negative(<v>, out=grid[1]); np.copyto(grid, <v>);
    while <c> and random.random() < .5:|    b = <s>;
    try:|    a = 1 // int(<s>)|except ZeroDivisionError:|    b = <s>;
    def late(k=<s>):|    return k + a|a = <s>|b = late();
    match <s>:|    case 0:|        a = 3|    case bool():|        b = 3"""


def filled(rng, options, depth=0):
    def fill(hole):
        is_leaf = hole[1] not in NODES or depth > 1 or rng.random() < 0.5
        return filled(rng, (LEAVES if is_leaf else NODES)[hole[1]], depth + 1)

    return re.sub(r"<([svtcn])>", fill, rng.choice(options.split(";")).strip())


def block(rng, depth, exits, count=0):
    for _ in range(count or rng.randint(1, 2)):
        kind, indent = rng.random(), "    " * depth
        if kind < 0.25 and depth < 4:
            yield indent + filled(rng, "if <s>:; if u < .5:; if <c>:")
            yield from block(rng, depth + 1, exits)
            if rng.random() < 0.5:
                yield indent + "else:"
                yield from block(rng, depth + 1, exits)
        elif kind < 0.3 and depth == 1:
            yield indent + "for _ in range(2):"
            yield from block(rng, depth + 1, "continue; break; return <s>")
        else:
            lines = filled(rng, exits if kind > 0.93 and depth > 1 else STATEMENTS)
            yield from (indent + line for line in lines.split("|"))


def body_of(seed):
    return "".join(line + "\n" for line in block(random.Random(seed), 1, "return <s>", 3))
