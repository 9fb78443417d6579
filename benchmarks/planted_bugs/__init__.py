"""Samplers with one planted bug each, and their correct twins."""

import importlib

from benchmarks.planted_bugs.case import CASES

for _topic in (
    "clients",
    "encodings",
    "noise",
    "responses",
    "selection",
    "statistics",
    "telemetry",
):
    importlib.import_module(f"{__name__}.{_topic}")

__all__ = ["CASES"]
