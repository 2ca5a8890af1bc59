"""Edits that lead from a case to a simpler or a neighbouring one. An edit may be invalid."""
