"""verify report"""

import argparse
from pathlib import Path

from verify.cli import options
from verify.theorems.catalogue import THEOREMS, load


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", default="report", metavar="DIR", help="default: %(default)s")
    options.add_catalogue(parser)


def run(arguments: argparse.Namespace) -> int:
    theorems = load(arguments.file) if arguments.file else THEOREMS
    from verify.report.page import write_report

    outcomes = write_report(arguments.out, theorems, options.jobs_for(arguments, len(theorems)))
    page = Path(arguments.out) / "index.html"
    surprises = [outcome.theorem.id for outcome in outcomes if not outcome.as_expected]
    if arguments.json:
        options.print_json({"page": str(page), "entries": len(outcomes), "unexpected": surprises})
    else:
        met = len(outcomes) - len(surprises)
        print(f"Wrote {page}: {met} of {len(outcomes)} entries are as expected.")
    return 1 if surprises else 0
