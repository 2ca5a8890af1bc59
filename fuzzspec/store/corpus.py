"""Shrunk cases from earlier runs. Each is a file of its own, so that runs can share the folder."""

from pathlib import Path

from fuzzspec.model.case import Case
from fuzzspec.model.report import Finding
from fuzzspec.store.cases import case_text, load_case
from fuzzspec.store.files import write_text
from fuzzspec.targets.spec import TargetSpec, parse_spec


def load_corpus(corpus: Path, targets: list[TargetSpec]) -> list[tuple[str, Case]]:
    folders = {spec.unversioned: _folder(corpus, spec) for spec in targets}
    return [
        (target, load_case(path))
        for target, folder in folders.items()
        for path in sorted(folder.glob("*.json"))
    ]


def add_to_corpus(corpus: Path, finding: Finding) -> None:
    path = _folder(corpus, parse_spec(finding.target)) / f"{finding.id}.json"
    write_text(path, case_text(finding.case) + "\n")


def _folder(corpus: Path, spec: TargetSpec) -> Path:
    return corpus / spec.unversioned.replace(":", "-")
