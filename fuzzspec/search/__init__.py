"""What to run next, and until when."""
