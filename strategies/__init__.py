"""Hypothesis strategies for tensor programs near the edges."""

from fuzzspec.strategies.public import arrays, cases

__all__ = ["arrays", "cases"]
