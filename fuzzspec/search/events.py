"""What the engine tells its listeners."""

from dataclasses import dataclass

from fuzzspec.model.report import Finding


@dataclass
class Activity:
    """What the run is busy with now."""

    text: str


@dataclass
class Searched:
    """A round has ended, and the report's counts have grown."""

    fraction: float


@dataclass
class Found:
    finding: Finding


Event = Activity | Searched | Found
