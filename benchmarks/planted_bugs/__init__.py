"""Samplers with one planted bug each, and their correct twins."""

from benchmarks.planted_bugs import clients, encodings, noise, responses, selection
from benchmarks.planted_bugs.case import CASES

__all__ = ["CASES", "clients", "encodings", "noise", "responses", "selection"]
