"""Worst cases in closed form. This package proposes a formula, and the checker judges it."""
