"""verify design"""

import argparse

import verify
from verify.channel.writing import TEXT_SUFFIXES
from verify.cli import options, outputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "objective",
        help="an f-divergence such as 'KL(KP, KQ)' or 'MI(P, K)' to maximise, "
        "or 'variance(P, K)', 'loss(P, K, L)' or 'worst_loss(K, L)' to minimise",
    )
    options.add_hypotheses(parser)
    options.add_evidence(parser)
    outputs.add(parser, "--out", "save the mechanism as CSV, TSV or JSON", TEXT_SUFFIXES)


def run(arguments: argparse.Namespace) -> int:
    result = verify.design(arguments.objective, **options.keywords(arguments))
    if arguments.out:
        result.mechanism.save(arguments.out)
    options.show(result, arguments)
    return 0
