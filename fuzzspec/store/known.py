"""The known-findings file: TOML that people review and edit."""

import fcntl
import os
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, get_args

import msgspec
import tomlkit

from fuzzspec.errors import UsageError, known_name
from fuzzspec.execution.symptoms import spelled_look
from fuzzspec.model.case import PHASES, Case
from fuzzspec.model.dtypes import DTYPES
from fuzzspec.model.plain_text import printable
from fuzzspec.model.report import FAILS_TOO, Conditions, Finding, Kind, KnownFinding
from fuzzspec.ops import OPS, OWN_OPS
from fuzzspec.store.cases import case_text, parse_case
from fuzzspec.store.files import (
    about,
    read_text,
    require_format,
    with_lower_keys,
    write_text,
)
from fuzzspec.targets.registry import target_for
from fuzzspec.targets.spec import parse_spec

FORMAT = 2  # It adds `looks` and `also_on`. An entry without looks is one of format 1.
HEADER = f"""\
# Findings that do not fail a fuzzspec run. Add one with `fuzzspec accept`; delete it when fixed.
format = {FORMAT}

"""
REQUIRED = ("id", "target", "reason", "kind", "conditions", "case")


def load_known(path: Path) -> list[KnownFinding]:
    if not path.exists():
        return []
    with about(path):
        document = with_lower_keys(tomllib.loads(read_text(path)))
        require_format(document.pop("format", FORMAT), FORMAT)
        for key in document:
            known_name("key", key, ["finding", "format"])
        entries = document.get("finding", [])
        if not _are_tables(entries):
            raise UsageError("start each entry with [[finding]], in double brackets.")
        return [_entry(with_lower_keys(entry), at) for at, entry in enumerate(entries, 1)]


def doubts_about(known: Sequence[KnownFinding], path: Path, *, named: bool) -> list[str]:
    """Why entries that the user counts on may excuse nothing."""
    if named and not path.exists():
        return [f"There is no {path}, so no finding counts as known."]
    doubts = []
    for entry in known:
        try:
            for name in (entry.target, *entry.also_on):
                _require_target(name)
        except UsageError as error:
            doubts.append(f"{path}: {entry.id} applies to no run. {error}")
    return doubts


@cache
def _require_target(name: str) -> None:
    if not (spec := parse_spec(name)).path:  # What is stored never makes a file run.
        target_for(spec)


def _are_tables(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(table, dict) for table in value)


def _require_keys(table: dict[str, Any], what: str, required: Sequence[str]) -> None:
    if missing := [key for key in required if key not in table]:
        raise UsageError(f"{what} has no {' and no '.join(missing)}.")


def _entry(entry: dict[str, Any], number: int) -> KnownFinding:
    try:
        for key in entry:
            known_name("key", key, [*KnownFinding.__struct_fields__, "summary"])
        _require_keys(entry, "it", REQUIRED)
        if not isinstance(entry["case"], str):
            raise UsageError("it needs a case, as a string of JSON.")
        if not _are_tables(entry["conditions"]):
            raise UsageError("write its conditions as a list of tables: [{ops = ...}].")
        case = parse_case(entry["case"])
        fields = {
            **entry,
            "kind": known_name("kind", str(entry["kind"]), get_args(Kind)),
            "case": case,
            "conditions": [_conditions(with_lower_keys(way), case) for way in entry["conditions"]],
        }
        known = msgspec.convert(fields, KnownFinding)
        for name in (known.target, *known.also_on):
            parse_spec(name)
    except ValueError as error:
        raise UsageError(f"finding {entry.get('id', number)}: {error}") from None
    known.id = known.id.lower()
    return known


def _conditions(table: dict[str, Any], case: Case) -> Conditions:
    for key in table:
        known_name("key", key, Conditions.__struct_fields__)
    _require_keys(table, "one of its conditions", ("ops", "phase", "symptom"))
    phase = known_name("phase", str(table["phase"]), PHASES)
    way = msgspec.convert({**table, "phase": phase}, Conditions)
    return msgspec.structs.replace(
        way,
        ops=tuple(known_name("op", op, [*OPS, *OWN_OPS, case.op]) for op in way.ops),
        dtypes=tuple(known_name("dtype", dtype, DTYPES) for dtype in way.dtypes),
        looks=tuple(map(spelled_look, way.looks)),
    )


def accept(path: Path, findings: Sequence[Finding], reason: str) -> None:
    """Add the findings, or give those that are there the new reason. All else stays as it is."""
    with _taking_turns(path):
        listed = load_known(path)
        with about(path):
            text = read_text(path) if path.exists() else HEADER
            document = tomlkit.parse(text.replace("\r\n", "\n"))
        key = next((key for key in document if key.lower() == "finding"), "finding")
        entries: Any = document.setdefault(key, tomlkit.aot())
        for finding in _one_for_each_case(findings):
            same = [at for at, known in enumerate(listed) if _is_entry_of(finding, known)]
            for entry in (entries[at] for at in same):
                entry[next(key for key in entry if key.lower() == "reason")] = reason
            if not same:
                entries.append(_table(finding, reason))
                if version := next((key for key in document if key.lower() == "format"), None):
                    document[version] = FORMAT
        new = tomlkit.dumps(document)
        write_text(path, new.replace("\n", "\r\n") if "\r\n" in text else new)


@contextmanager
def _taking_turns(path: Path) -> Iterator[None]:
    """The folder is locked: the file itself gets replaced, and a lock file would stay behind."""
    with about(path):
        folder = path.resolve().parent
        folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
    try:
        with about(path):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _one_for_each_case(findings: Sequence[Finding]) -> list[Finding]:
    """Releases share an id, and an entry too where the same case shows the bug on each."""
    merged: dict[tuple[str, Case], Finding] = {}
    for finding in findings:
        first = merged.get((finding.id, finding.case), finding)
        ways = list(dict.fromkeys([*first.conditions, *finding.conditions]))
        merged[finding.id, finding.case] = msgspec.structs.replace(
            first, conditions=ways, backends=finding.backends | first.backends
        )
    return list(merged.values())


def _is_entry_of(finding: Finding, known: KnownFinding) -> bool:
    covered = known.case == finding.case and set(known.conditions) >= set(finding.conditions)
    return known.id == finding.id.lower() and (finding.status == "known" or covered)


def _table(finding: Finding, reason: str) -> Any:
    table, conditions = tomlkit.table(), tomlkit.array().multiline(True)
    for way in finding.conditions:
        fields = {name: value for name, value in msgspec.to_builtins(way).items() if value}
        inline = tomlkit.inline_table()
        inline.update({name: list(v) if isinstance(v, tuple) else v for name, v in fields.items()})
        conditions.append(inline)
    table.update(id=finding.id, target=finding.target, reason=reason)
    table.update(summary=printable(f"{finding.call}: {finding.message}"), kind=finding.kind)
    if also_on := [name for name, answer in finding.backends.items() if answer == FAILS_TOO]:
        table["also_on"] = also_on
    if finding.repeats > 1:
        table["repeats"] = finding.repeats
    if finding.needs_poison:
        table["needs_poison"] = True
    case = case_text(finding.case)  # The options of a user's op may hold quotes.
    table.update(conditions=conditions, case=tomlkit.string(case, literal="'" not in case))
    return table.add(tomlkit.nl())
