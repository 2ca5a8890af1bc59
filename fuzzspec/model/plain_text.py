"""Text from users and frameworks, made safe to show."""

import re

# What CI systems obey in a log: "::error::" at the start of a line, and "##vso[" anywhere in it.
_CI_COMMAND = re.compile(r"^\s*(?=::)|(?<=\s)(?=::[\w-]+(?:::| [\w-]+=))|##\w*(?=\[)", re.MULTILINE)


def printable(text: str, keep: str = "") -> str:
    """Text that stays text wherever it goes: no control characters, and no commands to CI."""
    if not text.isprintable():
        text = "".join(
            c if c.isprintable() or c in keep else c.encode("unicode_escape").decode() for c in text
        )
    return _CI_COMMAND.sub(r"\g<0>\\", text)


def first_line(error: str) -> str:
    """With the next one, if it only announces what follows."""
    first, *rest = [line for line in error.splitlines() if line.strip()] or [""]
    return f"{first.rstrip()} {rest[0].strip()}" if rest and first.rstrip().endswith(":") else first
