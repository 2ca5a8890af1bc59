"""Runs a case on a target and judges the answer, here or in a pool."""
