"""Whether a failure is a listed finding, and how findings rank and group."""
