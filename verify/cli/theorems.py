"""verify theorems"""

import argparse
import difflib
from collections.abc import Sequence

from verify.cli import options
from verify.errors import InputError
from verify.results.layout import verdict_text
from verify.results.names import without_numbers
from verify.theorems.catalogue import THEOREMS, Theorem, load
from verify.theorems.run import Outcome, run_theorems
from verify.theorems.summary import summary


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID", help="show only these entries, in full")
    options.add_catalogue(parser)


def run(arguments: argparse.Namespace) -> int:
    theorems = load(arguments.file) if arguments.file else THEOREMS
    chosen = [_named(theorems, wanted) for wanted in arguments.ids] or theorems
    outcomes = run_theorems(chosen, options.jobs_for(arguments, len(chosen)))
    if arguments.json:
        options.print_json([outcome.to_dict() for outcome in outcomes])
    else:
        print(
            "\n\n".join(map(repr, outcomes)) if arguments.ids else _table(outcomes, arguments.file)
        )
    return 0 if all(outcome.as_expected for outcome in outcomes) else 1


def _named(theorems: Sequence[Theorem], wanted: str) -> Theorem:
    by_id = {theorem.id: theorem for theorem in theorems}
    if wanted not in by_id:
        close = difflib.get_close_matches(wanted, by_id, n=1)
        fix = f"Did you mean '{close[0]}'?" if close else "List them, or add --file for your own."
        if wanted.endswith(".toml"):
            fix = f"For a file of statements, write --file {wanted}."
        raise InputError(f"No entry has the id '{wanted}'. {fix}")
    return by_id[wanted]


def _table(outcomes: Sequence[Outcome], file: str | None) -> str:
    width = max(len(outcome.theorem.id) for outcome in outcomes)
    lines, paper = [], None
    for outcome in outcomes:
        source, result = outcome.theorem.source, outcome.result
        if source.paper != paper and (paper := source.paper):
            lines += ["", paper]
        tightness = {True: "tight", False: "slack", None: ""}[result.tight]
        line = f"  {outcome.theorem.id:<{width}}  {result.verdict:<9}  {tightness:<5}  "
        lines.append(line + f"{source.result} [{source.provenance}]{_remarks(outcome)}")
    more = f"`verify theorems{f' --file {file}' if file else ''} ID` shows an entry in full."
    return "\n".join([*lines, "", summary(outcomes), more]).lstrip("\n")


def _gist(scope: str) -> str:
    return scope.split(";")[0].split(", against")[0]


def _remarks(outcome: Outcome) -> str:
    result, expected = outcome.result, outcome.theorem.expected
    remarks = [] if result.verdict in ("proved", "refuted") else [_gist(result.scope)]
    if name := getattr(result.witness, "name", None):
        remarks.append(f"witness: {without_numbers(name)}")
    if not outcome.as_expected:
        remarks.append(f"EXPECTED {verdict_text(expected.verdict, expected.tight)}")
    return "".join(f"; {remark}" for remark in remarks)
