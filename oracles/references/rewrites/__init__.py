"""NumPy's functions and keywords that have no rule, in terms of those that have one."""

from fuzzspec.oracles.references.rewrites import combining, moving, synonyms, writing  # noqa: F401
