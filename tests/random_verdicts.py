"""Put a random statement to the verifier, and check its answer by an exact evaluation.

For a long run, give the seconds of processor time and the first seed:

    python tests/random_verdicts.py 600 1000
"""

import random
import re
import sys
import time
import traceback
from collections import Counter
from contextlib import suppress
from itertools import count

from exact_values import NoValue, TooClose, holds, may_hold, value, witness_names
from random_statements import Draw, random_statement

import verify

_RIVALS = 40  # instances that a proved claim is tried on
_REFUSALS = "or add the hypothesis|is past the limits|has no value anywhere"
_LATE = 1.0  # seconds past the stated limit, for reading and printing


def judge(seed, seconds):
    """What kind of answer the statement got. A wrong one fails an assertion."""
    rng = random.Random(seed)
    make = Draw.of_numbers if seed % 4 == 0 else Draw.of_mechanism
    kind = ("false claim", "plausible claim", "worst case")[seed % 3]
    draw, claim = random_statement(
        rng, make, Draw.false_claim if kind == "false claim" else Draw.plausible_claim
    )
    try:
        if kind == "worst case":
            return kind, _worst_case(draw, re.split(" <=? ", claim)[0], seconds)
        return kind, _claim(draw, claim, make, seconds)
    except Exception as error:
        if isinstance(error, verify.InputError) and re.search(_REFUSALS, str(error)):
            return kind, "bad input"
        error.add_note(f"{kind}: {[claim, *draw.given]}")
        raise


def _claim(draw, claim, make, seconds):
    result = verify.check(claim, draw.given, seconds=seconds)
    assert repr(result).startswith(result.verdict)
    if result.verdict in ("proved", "refuted"):
        assert verify.recheck(result.certificate).valid
    if result.verdict == "refuted":
        try:
            names = _meeting(draw.given, result.to_dict()["witness"])
            assert not holds(claim, names)
        except TooClose:
            return "refuted, past the evaluator's precision or size"
    elif result.verdict != "undecided":
        broken = [names for names in _rivals(draw, make) if _breaks(claim, draw.given, names)]
        assert not broken or result.verdict == "supported", broken[0]
        return result.verdict + ", though false" * bool(broken)
    return result.verdict


def _worst_case(draw, objective, seconds):
    used = set(re.findall(r"\b[gpqstuvwz]\b", " ".join([objective, *draw.given])))
    settings = {name: str(draw.names[name]) for name in sorted(used)}
    result = verify.worst_case(objective, draw.given, seconds=seconds, **settings)
    found = result.to_dict()
    assert repr(result)
    if found["upper_exact"] and len(found["upper_exact"]) < 4000:
        assert may_hold(f"{objective} <= {found['upper_exact']}", draw.names)
    if found["witness"] and len(found["lower_exact"]) < 4000:
        with suppress(TooClose):
            names = _meeting(draw.given, found["witness"])
            assert value(objective, names) >= value(found["lower_exact"], {})
    return "closed" if result.is_closed else "open"


def _meeting(given, witness):
    names = witness_names(witness)
    for formula, _, name in (hypothesis.rpartition(" == ") for hypothesis in given):
        if name in "stuvwz" and name not in names:  # a witness leaves out a long defined value
            names[name] = value(formula, names)
    assert all(may_hold(hypothesis, names) for hypothesis in given)
    return names


def _rivals(draw, make):
    """The draw's instance, and the same with some of its values from other instances."""
    yield draw.names
    is_cascade = any("steps" in h for h in draw.given)  # `holds` checks only what that implies
    for _ in range(0 if is_cascade else _RIVALS):
        with suppress(NoValue):
            other = make(draw.rng).names
            kept = {name: x for name, x in draw.names.items() if name in "gpqstuvwz"}
            yield draw.names | other | dict(draw.rng.sample(sorted(kept.items()), len(kept) // 2))


def _breaks(claim, given, names):
    with suppress(NoValue, ValueError):  # a list may be of another size
        return all(holds(hypothesis, names) for hypothesis in given) and not holds(claim, names)
    return False


def run(budget, first, seconds=0.3):
    counts, slowest = Counter(), 0.0
    for seed in count(first):
        if (start := time.process_time()) > budget:
            break
        try:
            counts[judge(seed, seconds)] += 1
        except KeyboardInterrupt:
            break
        except Exception:
            counts["any", "FAILED"] += 1
            print(f"seed {seed}", traceback.format_exc(-6), flush=True)
        slowest = max(slowest, used := time.process_time() - start)
        if used > 3 * seconds + 2 + _LATE:
            counts["any", "OVERRAN"] += 1
            print(f"seed {seed} took {used:.1f} s", flush=True)
    for (kind, answer), number in sorted(counts.items()):
        print(f"{number:6} {kind}: {answer}")
    print(f"{counts.total()} in {time.process_time():.0f} s; the slowest took {slowest:.1f} s")


if __name__ == "__main__":
    run(float(sys.argv[1]), int(sys.argv[2]))
