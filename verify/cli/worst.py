"""verify worst"""

import argparse

import verify
from verify.cli import figures, options, outputs
from verify.cli.grids import grid
from verify.cli.options import EXIT_CODES
from verify.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("objective", help="what to maximise, such as 'TV(KP, KQ)'")
    options.add_hypotheses(parser)
    options.add_using(parser)
    options.add_evidence(parser)
    parser.add_argument(
        "--sweep", action="append", default=[], metavar="NAME=START:STOP:COUNT",
        help="a worst case at each of evenly spaced values; repeat it for a grid",
    )  # fmt: skip
    outputs.add(parser, "--out", "write a sweep as CSV")
    options.add_jobs(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.sweep:
        return _run_sweep(arguments)
    if arguments.out:
        raise InputError("--out writes a sweep. Add --sweep, or use --certificate for one answer.")
    using = tuple(arguments.using)
    result = verify.worst_case(arguments.objective, using=using, **options.keywords(arguments))
    options.show(result, arguments)
    return EXIT_CODES["undecided"] if result.lower is None else 0


def _run_sweep(arguments: argparse.Namespace) -> int:
    if arguments.certificate or arguments.proof or arguments.proof_file or arguments.using:
        raise InputError(
            "--certificate, --proof and --using are for one point. Use --set, not --sweep."
        )
    points, keywords = grid(arguments.sweep), options.keywords(arguments)
    results = verify.sweep(arguments.objective, points=points, jobs=arguments.jobs, **keywords)
    if arguments.out:
        results.to_csv(arguments.out)
    if arguments.out and not arguments.json:
        figures.save(results, arguments)
        print(f"Wrote {len(results)} points to {arguments.out}.")
    else:
        options.show(results, arguments)
    return EXIT_CODES["undecided"] if any(result.lower is None for result in results) else 0
