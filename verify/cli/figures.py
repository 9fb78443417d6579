"""The --plot option."""

import argparse
from pathlib import Path
from typing import Any

import verify
from verify.cli import outputs
from verify.cli.grids import read_range
from verify.errors import InputError
from verify.saving import write_bytes


def add_file(parser: argparse.ArgumentParser, option: str, what: str) -> None:
    outputs.add(parser, option, f"draw {what} (PNG, SVG or PDF)", (".png", ".svg", ".pdf"))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file(parser, "--plot", "the result")
    parser.add_argument(
        "--along", action="append", default=[], metavar="NAME[=START:STOP[:COUNT]]",
        help="the axis of a claim's figure; give two for a map of tight, slack and false",
    )  # fmt: skip


def axes(arguments: argparse.Namespace) -> dict[str, Any]:
    ranges = [read_range(text, "--along") for text in getattr(arguments, "along", ())]
    if ranges and not arguments.plot:
        raise InputError("--along chooses a figure's axis. Add --plot FILE.")
    return {name: ends and (*ends, *filter(None, [count])) for name, ends, count in ranges}


def save(result: Any, arguments: argparse.Namespace) -> None:
    """Do what the options of `add_arguments` ask for."""
    if path := getattr(arguments, "plot", None):
        draw(result, path, axes(arguments))


def draw(result: Any, path: str, along: Any = ()) -> None:
    from verify.report import canvas

    drawn = verify.plot(result, canvas.new_axes(), along)
    write_bytes(path, canvas.render(drawn, Path(path).suffix.lower()[1:]))
