"""Runs the NumPy code that users write, which uses far more of NumPy than the rules do."""
