"""Frameworks under test: how each spells a case, and where it differs on purpose."""
