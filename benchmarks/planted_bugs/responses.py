"""Randomized response and its relatives."""

import math
import random
import secrets

import numpy as np

from benchmarks.planted_bugs.case import planted


@planted(eps=1, inputs=range(5))
def lie_may_be_the_truth(bug):
    keep = math.e / (math.e + 4)

    def respond(x):
        if random.random() < keep:
            return x
        return random.choice([v for v in range(5) if bug or v != x])

    return respond


@planted(eps=1, inputs=range(6))
def last_value_is_never_a_lie(bug):
    def respond(x, rng):
        if rng.random() < math.expm1(1) / (math.e + 5):
            return x
        return int(rng.integers(0, 5 if bug else 6))

    return respond


@planted(eps=1.5, inputs=range(8))
def binary_chance_for_many_values(bug):
    keep = math.exp(1.5) / (math.exp(1.5) + (1 if bug else 7))
    return lambda x: x if np.random.rand() < keep else (x + np.random.randint(1, 8)) % 8


@planted(eps=1, inputs=range(10))
def alphabet_one_too_small(bug):
    others = 8 if bug else 9

    def respond(x):
        if random.random() < math.e / (math.e + others):
            return x
        lie = int(random.random() * 9)
        return lie + (lie >= x)

    return respond


@planted(eps=1, inputs=range(4))
def numpy_integer_only_for_lies(bug):
    def respond(x):
        if np.random.random() < math.expm1(1) / (math.e + 3):
            return x
        lie = np.random.choice(np.arange(4))
        return lie if bug else int(lie)

    return respond


@planted(eps=2, inputs=[False, True])
def percentage_rounded_the_wrong_way(bug):
    percent = (math.floor if bug else math.ceil)(100 / (1 + math.exp(2)))
    return lambda answer: answer != (secrets.randbelow(100) < percent)


@planted(eps="log(3)", inputs=["yes", "no"])
def second_coin_is_the_first(bug):
    def respond(answer):
        first = secrets.randbits(1)
        if first:
            return answer
        return "yes" if (first if bug else secrets.randbits(1)) else "no"

    return respond


@planted(eps=0.5, inputs=[0, 1])
def inclusive_upper_end(bug):
    """The chance of a lie should be 19 in 50."""
    return lambda x: x ^ (random.randint(0, 50 if bug else 49) < 19)


@planted(eps=1, inputs=range(4))
def redraws_only_once(bug):
    def respond(x):
        if random.random() < math.e / (math.e + 3):
            return x
        lie = random.randrange(4)
        while lie == x:
            lie = random.randrange(4)
            if bug:
                break
        return lie

    return respond


@planted(eps=1, inputs=["red", "green", "blue", "other"])
def unknown_values_pass_through(bug):
    colours = ["red", "green", "blue"]

    def respond(colour, rng=None):
        rng = rng or np.random.default_rng()
        if not bug and colour not in colours:
            colour = colours[0]
        if rng.random() < math.expm1(1) / (math.e + 2):
            return colour
        return colours[rng.integers(3)]

    return respond


@planted(eps=1, delta=0.01, inputs=range(3))
def delta_spent_twice(bug):
    def respond(x):
        for _ in range(2 if bug else 1):
            if random.random() < 0.01:
                return ("raw", x)
        return random.choices(range(3), [math.e if v == x else 1 for v in range(3)])[0]

    return respond


@planted(eps=1, inputs=[-1.0, -0.2, 0.5, 1.0, 1.6])
def one_bit_mean_without_clipping(bug):
    def report(x):
        x = x if bug else min(max(x, -1.0), 1.0)
        size = (math.e + 1) / (math.e - 1)
        return size if random.random() < 0.5 + x / (2 * size) else -size

    return report


@planted(eps=1, inputs=[(0, 0), (0, 1), (1, 0), (1, 1)])
def budget_not_split_between_questions(bug):
    flip = 1 / (1 + math.exp(1 if bug else 0.5))
    return lambda answers, rng: [a ^ int(rng.random() < flip) for a in answers]
