"""The ways to write into an array what was read from it, or from one like it."""

from itertools import product
from typing import Literal, NamedTuple

Treatment = Literal["as it is", "copied", "changed", "added to"]
Updated = Literal["", "source", "target"]
_PARTS = (
    (":", False),
    ("1:", True),
    ("i", False),
    (":-1", True),
    ("1:", False),
    ("::2", False),
    ("0", True),
)
_SOURCES: tuple[tuple[bool, Treatment], ...] = (
    (True, "changed"),
    (True, "copied"),  # Without a copy the two parts could overlap, which is undefined.
    (False, "as it is"),
    (False, "copied"),
    (False, "changed"),
)
_UPDATED: tuple[Updated, ...] = ("", "source", "target")


class WriteBack(NamedTuple):
    part: str  # The index of what is written.
    shifted: bool  # What is read is another part of the same shape.
    own: bool  # The source is the target itself.
    treatment: Treatment  # Of the part, between the read and the write.
    updated: Updated  # What changes in place after the write.


WRITE_BACKS = tuple(
    WriteBack(*part, *source, updated)
    for updated, part, source in product(_UPDATED, _PARTS, _SOURCES)
    if not (source[0] and updated == "target")
)


def plainest(write: WriteBack) -> WriteBack:
    """Models mostly change a part as `x[i] += y` does, so a form does not leave that to chance."""
    usual = write.own and write.treatment == "changed" and not write.updated
    return write._replace(treatment="added to") if usual else write
