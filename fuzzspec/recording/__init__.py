"""From a function in torch or NumPy to the small cases that fail in it."""
