"""What a run tells its listeners."""

from dataclasses import dataclass


@dataclass
class Activity:
    """What the run is busy with now."""

    texts: list[str]


@dataclass
class Searched:
    """The report's counts have grown."""

    fraction: float


@dataclass
class FindingsChanged:
    urgent: bool  # One more would fail the run, so the reports must say so at once.


@dataclass
class Superseded:
    """The case that was stored under a provisional id has been traced to a finding."""

    target: str
    name: str


Event = Activity | Searched | FindingsChanged | Superseded
