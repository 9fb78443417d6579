"""verify design"""

import argparse

import verify
from verify.channel.writing import TEXT_SUFFIXES
from verify.cli import options, outputs
from verify.engine.design.decimals import PLACES, checked_places
from verify.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "objective",
        help="an f-divergence such as 'KL(KP, KQ)' or 'MI(P, K)' to maximise, "
        "or 'variance(P, K)', 'loss(P, K, L)' or 'worst_loss(K, L)' to minimise",
    )
    options.add_hypotheses(parser)
    options.add_evidence(parser)
    outputs.add(parser, "--out", "save the mechanism as CSV, TSV or JSON", TEXT_SUFFIXES)
    parser.add_argument(
        "--decimals", nargs="?", type=int, const=PLACES, metavar="PLACES",
        help=f"save plain decimals that are still exactly private ({PLACES} places), not fractions",
    )  # fmt: skip


def run(arguments: argparse.Namespace) -> int:
    if (places := arguments.decimals) is not None:
        checked_places(places)
        if not arguments.out:
            raise InputError("--decimals says how the mechanism is saved. Add --out FILE.")
    result = verify.design(arguments.objective, **options.keywords(arguments))
    if arguments.out:
        saved = result.in_decimals(places) if places else result.mechanism
        saved.save(arguments.out)
        rounded = ""
        if places:
            cost = f"{result.value_of(saved):.10g}"
            rounded = f", in {places} decimals. It is still exactly private, and reaches {cost}"
        result.notes += (f"The mechanism was saved to '{arguments.out}'{rounded}.",)
    options.show(result, arguments)
    return 0
