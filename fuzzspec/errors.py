"""The errors that fuzzspec explains in one line."""

import difflib
from collections.abc import Iterable


class UsageError(ValueError):
    """A setting, name or file is wrong. The message names the cause."""


class TargetUnavailable(UsageError):
    """A target cannot start on this machine."""


class TargetMistake(UsageError):
    """A plugin's `Target` is wrong, so the failure says nothing about its framework."""


class Unchecked(Exception):
    """The case cannot be checked. The message is the reason that the report gives."""


class OracleFault(Exception):
    """The oracle failed on a call that NumPy accepts. That says nothing about any target."""


def shortened(value: object) -> str:
    """The repr of something that a user gave, at a length that a message can hold."""
    text = repr(value)
    return text if len(text) <= 80 else f"{text[:77]}..."


def unknown_name(what: str, name: str, choices: Iterable[str]) -> UsageError:
    choices = list(choices)
    close = difflib.get_close_matches(name.lower(), choices, n=1)
    remedy = f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(choices)}."
    return UsageError(f"Unknown {what} {shortened(name)}. {remedy}")


def known_name(what: str, name: str, choices: Iterable[str]) -> str:
    """The choice that `name` spells, in any letter case."""
    choices = list(choices)
    folded = name.strip().lower()
    if folded not in choices:
        raise unknown_name(what, name, choices)
    return folded
