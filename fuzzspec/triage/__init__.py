"""What follows a failure: confirm it, blame a step, shrink it and explain it."""
