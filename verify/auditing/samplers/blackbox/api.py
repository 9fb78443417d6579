"""Audit a sampler by drawing from it."""

from dataclasses import replace
from typing import Any

from verify.auditing.result import severity
from verify.auditing.samplers.blackbox.calls import Calls
from verify.auditing.samplers.blackbox.drawing import Draws, follows_the_seed
from verify.auditing.samplers.blackbox.game import Game
from verify.auditing.samplers.blackbox.result import SamplerAudit
from verify.auditing.samplers.blackbox.rounds import DrawLimits, run
from verify.auditing.samplers.blackbox.tally import Mask
from verify.auditing.samplers.options import SamplerOptions
from verify.auditing.samplers.sampler import Sampler, require_outputs
from verify.channel.entries import parameter
from verify.checker.audits.assurance import Assurance
from verify.checker.audits.sampled import NullHypothesis
from verify.errors import InputError

MAX_EPS = 100
_SECONDS = 120
_TO_TEST = DrawLimits(enough=400_000, most=40_000_000, to_learn=2_000_000, seconds=_SECONDS)
_TO_MEASURE = DrawLimits(enough=1_000_000, most=1_000_000, seconds=_SECONDS)
_WITHOUT_RNG = "This is about the sampler when it is called without rng."
_OVERDUE = "Stopped at the limit on time. With samples= there is no such limit."
_IDEAL = "Floats were read to 11 digits, and as 0 below 1e-14. Their other bits may leak more."
_MEMORY = "The sampler keeps randomness from a first call, and uses it again."
_PATTERN = "The outputs for one input stick, cycle or drift from call to call."
_UNSEEDED = (
    "The seed does not fix this sampler's outputs, so workers might repeat one another's draws, "
    "and it ran in one process. If it draws from the operating system, pass own_entropy=True."
)


def audit_black_box(
    sampler: Sampler,
    eps: Any,
    delta: Any,
    related: Mask,
    options: SamplerOptions,
    notes: list[str],
    has_memory: bool,
) -> SamplerAudit:
    """related[x, z] says whether the claim covers the ordered pair of inputs (x, z)."""
    claim = _read_claim(eps, delta, related, options)
    if has_memory:  # draws would show nothing
        return SamplerAudit(Game(claim), sampler.inputs, options.alpha, notes, _MEMORY)
    if sampler.without_rng is None:
        return _audit(sampler, claim, options, notes)
    claim = replace(claim, alpha=claim.alpha / 2)  # for each of the two ways to call it
    first = _audit(sampler.without_rng, claim, options, [*notes, _WITHOUT_RNG])
    if first.verdict == "refuted" or first.is_dependent:
        return first
    return max(_audit(sampler, claim, options, notes), first, key=_severity)


def _severity(result: SamplerAudit) -> tuple[int, bool, float]:
    level = result.assurance.epsilon if result.assurance else result.epsilon
    return severity(result), result.is_dependent, level


def _audit(
    sampler: Sampler, claim: NullHypothesis, options: SamplerOptions, notes: list[str]
) -> SamplerAudit:
    calls, jobs = Calls(sampler, options.batch, options.ideal), options.jobs
    if jobs != 1 and not options.own_entropy and not follows_the_seed(calls, options.seed):
        jobs, notes = 1, [*notes, _UNSEEDED]
    budget = _TO_MEASURE if claim.eps is None else _TO_TEST
    budget = DrawLimits(options.samples, options.samples) if options.samples else budget
    game, is_overdue = run(source := Draws(calls, options.seed, jobs), claim, budget)
    require_outputs(game.tally.columns)
    notes = notes + [_IDEAL] * bool(options.ideal) + [_OVERDUE] * is_overdue
    dependence = _PATTERN * source.are_autocorrelated
    return SamplerAudit(game, sampler.inputs, options.alpha, notes, dependence)


def _read_claim(eps: Any, delta: Any, related: Mask, options: SamplerOptions) -> NullHypothesis:
    if options.c is not None or options.prior is not None:
        raise InputError("Sampling cannot test PML. Give a matrix, or a sampler that takes rng.")
    eps = None if eps is None else float(parameter("eps", eps, high=MAX_EPS))
    delta = float(parameter("delta", delta, high=1))
    relative = float(parameter("eps_tolerance", options.eps_tolerance, high=1000))
    absolute = float(parameter("delta_tolerance", options.delta_tolerance, high=1))
    confidence = float(parameter("confidence", options.confidence, "0.5", "0.999999999999"))
    if not delta + absolute:
        raise InputError(
            "delta_tolerance = 0 with delta = 0 can never be met, as draws cannot rule out a rare "
            "enough leak. Choose a value above 0, such as 1e-4."
        )
    most = min((eps or 0) + relative * (eps or 0), 2 * MAX_EPS)
    goal = Assurance(most, min(delta + absolute, 1), confidence)
    return NullHypothesis(eps, delta, related, options.alpha, goal, float_bits=not options.ideal)
