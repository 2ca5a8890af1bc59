"""Which known findings and corpus cases a job replays before it searches."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fuzzspec.execution.job import Job
from fuzzspec.model.case import Case
from fuzzspec.model.report import KnownFinding
from fuzzspec.targets.spec import parse_spec


class CorpusCase(NamedTuple):
    target: str  # Less the version.
    name: str
    case: Case


@dataclass
class Stored:
    known: Sequence[KnownFinding] = ()
    corpus: Sequence[CorpusCase] = ()

    def known_on(self, job: Job) -> list[KnownFinding]:
        target = job.spec.unversioned
        return [known for known in self.known if parse_spec(known.target).unversioned == target]

    def corpus_for(self, job: Job) -> list[CorpusCase]:
        settled = [known.case for known in self.known]
        return [
            entry
            for entry in self.corpus
            if entry.target == job.spec.unversioned
            and is_wanted(entry.case, job)
            and entry.case not in settled
        ]


def is_wanted(case: Case, job: Job) -> bool:
    return case.op in job.ops and job.scope.admits(case)
