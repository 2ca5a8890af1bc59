"""NumPy reference values and gradients, their error bounds, and the comparison."""
