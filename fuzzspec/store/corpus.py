"""Cases from earlier runs. Each is a file of its own, so that runs can share the folder."""

from collections.abc import Iterable
from pathlib import Path

from fuzzspec.errors import UsageError
from fuzzspec.identity.ids import is_provisional
from fuzzspec.model.case import Case
from fuzzspec.model.limits import MOST_FILE_BYTES
from fuzzspec.model.report import Finding
from fuzzspec.search.stored import CorpusCase
from fuzzspec.store.cases import case_text, load_case
from fuzzspec.store.files import about, write_text
from fuzzspec.targets.spec import TargetSpec, parse_spec


class Corpus:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._written: dict[Path, Case] = {}
        self._superseded: set[Path] = set()

    def load(self, targets: Iterable[TargetSpec]) -> list[CorpusCase]:
        """The unshrunk ones first, since work on them is left to do."""
        entries = []
        for target in dict.fromkeys(spec.unversioned for spec in targets):
            for path in sorted(self._folder(target).glob("*.json")):
                try:
                    entries.append(CorpusCase(target, path.stem, load_case(path)))
                except UsageError:
                    if path.exists():  # If not, another run has just shrunk it.
                        raise
        return sorted(entries, key=lambda entry: not is_provisional(entry.name))

    def supersede(self, target: str, name: str) -> None:
        """An unshrunk case goes at the next update, once what replaces it has been written."""
        self._superseded.add(self._file(target, name))

    def update(self, findings: Iterable[Finding]) -> None:
        cases = {
            self._file(finding.target, finding.id): finding.case
            for finding in findings
            if finding.status == "new"
            or (finding.status == "unconfirmed" and is_provisional(finding.id))
        }
        for path, case in cases.items():
            if self._written.get(path) is not case:
                text, self._written[path] = case_text(case) + "\n", case
                if len(text) <= MOST_FILE_BYTES:  # The next run would refuse a larger one.
                    write_text(path, text)
        for path in self._superseded - cases.keys():
            with about(path):
                path.unlink(missing_ok=True)
        self._superseded &= cases.keys()

    def _folder(self, target: str) -> Path:
        return self.path / parse_spec(target).unversioned.replace(":", "-")

    def _file(self, target: str, name: str) -> Path:
        return self._folder(target) / f"{name}.json"
