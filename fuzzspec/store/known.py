"""The known-findings file: TOML that people review and edit."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import tomlkit

from fuzzspec.errors import UsageError, known_name
from fuzzspec.model.describe import printable
from fuzzspec.model.dtypes import DTYPES
from fuzzspec.model.ops import OPS
from fuzzspec.model.report import Conditions, Finding, KnownFinding
from fuzzspec.store.cases import case_text, parse_case
from fuzzspec.store.files import (
    FORMAT,
    about,
    read_text,
    require_format,
    with_lower_keys,
    write_text,
)
from fuzzspec.targets.spec import parse_spec

HEADER = f"""\
# Findings that do not fail a fuzzspec run. Add one with `fuzzspec accept`; delete it when fixed.
format = {FORMAT}

"""


def load_known(path: Path) -> list[KnownFinding]:
    if not path.exists():
        return []
    with about(path):
        document = with_lower_keys(tomllib.loads(read_text(path)))
        require_format(document.pop("format", FORMAT))
        for key in document:
            known_name("key", key, ["finding", "format"])
        entries = msgspec.convert(document.get("finding", []), list[dict[str, Any]])
        return [_entry(with_lower_keys(entry), at) for at, entry in enumerate(entries, 1)]


def _entry(entry: dict[str, Any], number: int) -> KnownFinding:
    try:
        for key in entry:
            known_name("key", key, [*KnownFinding.__struct_fields__, "summary"])
        if not isinstance(entry.get("case"), str):
            raise UsageError("it needs a case, as a string of JSON.")
        ways = msgspec.convert(entry.get("conditions"), list[dict[str, Any]])
        fields = {
            **entry,
            "kind": str(entry.get("kind")).lower(),
            "case": parse_case(entry["case"]),
            "conditions": [_conditions(with_lower_keys(way)) for way in ways],
        }
        known = msgspec.convert(fields, KnownFinding)
        parse_spec(known.target)
    except ValueError as error:
        raise UsageError(f"finding {entry.get('id', number)}: {error}") from None
    known.id = known.id.lower()
    return known


def _conditions(table: dict[str, Any]) -> Conditions:
    way = msgspec.convert({**table, "phase": str(table.get("phase")).lower()}, Conditions)
    return msgspec.structs.replace(
        way,
        ops=tuple(known_name("op", op, OPS) for op in way.ops),
        dtypes=tuple(known_name("dtype", dtype, DTYPES) for dtype in way.dtypes),
    )


def accept(path: Path, findings: Sequence[Finding], reason: str) -> None:
    """Add the findings, or give those that are there the new reason. All else stays as it is."""
    listed = {known.id: at for at, known in enumerate(load_known(path))}
    with about(path):
        text = read_text(path) if path.exists() else HEADER
        document = tomlkit.parse(text.replace("\r\n", "\n"))
    key = next((key for key in document if key.lower() == "finding"), "finding")
    entries: Any = document.setdefault(key, tomlkit.aot())
    for finding in findings:
        if finding.id in listed:
            entry = entries[listed[finding.id]]
            entry[next(key for key in entry if key.lower() == "reason")] = reason
        else:
            entries.append(_table(finding, reason))
    new = tomlkit.dumps(document)
    write_text(path, new.replace("\n", "\r\n") if "\r\n" in text else new)


def _table(finding: Finding, reason: str) -> Any:
    table, conditions = tomlkit.table(), tomlkit.array().multiline(True)
    for way in finding.conditions:
        fields = {name: value for name, value in msgspec.to_builtins(way).items() if value}
        inline = tomlkit.inline_table()
        inline.update({name: list(v) if isinstance(v, tuple) else v for name, v in fields.items()})
        conditions.append(inline)
    table.update(id=finding.id, target=finding.target, reason=reason)
    table.update(summary=printable(f"{finding.call}: {finding.message}"), kind=finding.kind)
    if finding.repeats > 1:
        table["repeats"] = finding.repeats
    if finding.needs_poison:
        table["needs_poison"] = True
    table.update(conditions=conditions, case=tomlkit.string(case_text(finding.case), literal=True))
    return table.add(tomlkit.nl())
