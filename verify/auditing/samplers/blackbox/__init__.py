"""Samplers audited by their outputs alone. Every verdict here is statistical."""
