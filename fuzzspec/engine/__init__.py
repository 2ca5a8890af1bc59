"""The search, and what follows a failure. It emits events and prints nothing."""
