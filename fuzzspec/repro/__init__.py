"""A finding as a standalone file."""
