"""The largest case that fuzzspec takes."""

from fuzzspec.model.case import INPUT_NAMES, STEP_NAMES

MOST_ELEMENTS = 1 << 22  # In one input or result.
MOST_WORK = 1 << 27  # Products in one contraction.
MOST_STEPS = len(STEP_NAMES)
MOST_INPUTS = len(INPUT_NAMES)
MOST_AXES = 16
MOST_EARLIER_CALLS = 25_000
MOST_FILE_BYTES = 16 << 20
