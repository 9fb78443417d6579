"""Classes with state, and the code around a mechanism."""

import json
import math
import random
import uuid
from dataclasses import dataclass

import numpy as np

from benchmarks.planted_bugs.case import planted

FLIP = 1 / (1 + math.e)


def respond(x, k):
    return x if random.random() < math.expm1(1) / (math.e + k - 1) else random.randrange(k)


@planted(eps=1, inputs=[0, 1])
def default_generator_has_a_fixed_seed(bug):
    def privatise(x, rng=None):
        rng = rng or np.random.default_rng(42 if bug else None)
        return x ^ int(rng.random() < FLIP)

    return privatise


@planted(eps=1, inputs=range(3))
def generator_seeded_from_the_value(bug):
    class Client:
        def __init__(self):
            self.source = random.Random()

        def privatise(self, x):
            source = random.Random(x) if bug else self.source
            return source.choices(range(3), [math.e if v == x else 1 for v in range(3)])[0]

    return Client().privatise


@planted(eps=1, inputs=[0, 1])
def noise_stops_when_the_budget_is_spent(bug):
    class Client:
        calls = 0

        def __call__(self, x):
            self.calls += 1
            if bug and self.calls > 5000:
                return x
            return x ^ (random.random() < FLIP)

    return Client()


@planted(eps=0.3, inputs=[0, 1])
def remembered_answer_hides_a_large_eps(bug):
    class Client:
        def __init__(self):
            self.answers = {}

        def report(self, x):
            if x not in self.answers:
                self.answers[x] = x ^ (random.random() < 1 / (1 + math.exp(0.8 if bug else 0.3)))
            return self.answers[x]

    return Client().report if bug else lambda x: Client().report(x)


@planted(eps=1, inputs=[0, 1])
def new_eps_keeps_the_old_chance(bug):
    @dataclass
    class Client:
        eps: float = 1.2

        def __post_init__(self):
            self.flip, self.rng = 1 / (1 + math.exp(self.eps)), np.random.default_rng()

        def privatise(self, x):
            return x ^ int(self.rng.random() < self.flip)

    client = Client() if bug else Client(1)
    client.eps = 1
    return client.privatise


@planted(eps=1, inputs=range(4))
def error_text_quotes_the_value(bug):
    def send(x):
        if random.random() < 0.01:
            return f"request {uuid.uuid4()} failed for {x}" if bug else "request failed"
        return respond(x, 4)

    return send


@planted(eps=1, inputs=range(4))
def debug_field_in_a_few_reports(bug):
    def send(x):
        report = {"value": respond(x, 4)}
        if random.random() < 2e-4:
            report["debug"] = x if bug else report["value"]
        return json.dumps(report)

    return send


@planted(eps=1, inputs=["no", "yes"])
def padding_follows_the_true_answer(bug):
    def send(answer):
        sent = ["no", "yes"][(answer == "yes") ^ (random.random() < FLIP)]
        return sent.encode() + b" " * (8 - len(answer if bug else sent))

    return send


@planted(eps=1, inputs=[0, 1])
def zero_is_never_sent(bug):
    def send(x):
        noisy = x ^ (random.random() < FLIP)
        return {"clicked": noisy} if (x if bug else noisy) else {}

    return send
