"""The largest case that fuzzspec takes."""

from fuzzspec.model.case import INPUT_NAMES, STEP_NAMES

MOST_ELEMENTS = 1 << 22  # In one input or result.
MOST_WORK = 1 << 27  # Products in one contraction.
MOST_LARGE_ELEMENTS, MOST_LARGE_WORK = 1 << 24, 1 << 33  # In a case that says it is large.
MOST_STEPS = len(STEP_NAMES)
MOST_INPUTS = len(INPUT_NAMES)
MOST_AXES = 16
MOST_RESULT_AXES = 2 * MOST_AXES
MOST_FACTORS = 64  # Factors and terms in one length, such as n0*n1.
LONGEST_RESULT_LENGTH = 100_000  # Characters, in a length that steps have multiplied together.
LONGEST_SUBSCRIPTS = 256
# An axis that is out of range is a fair question to a framework, up to here.
LARGEST_AXIS = 1 << 20
INT64 = 2**63 - 1
MOST_EARLIER_CALLS = 25_000
MOST_BESIDE = 64
MOST_STORED_REPEATS = 1_000_000
MOST_FILE_BYTES = 16 << 20
