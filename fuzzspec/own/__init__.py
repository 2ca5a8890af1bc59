"""Users' own ops: from a decorated NumPy function to an op like any other."""
