"""Cases as JSON, from fuzzspec or typed by hand."""

import json
import math
from pathlib import Path
from typing import Any

import msgspec

from fuzzspec.errors import UsageError, known_name
from fuzzspec.model.case import Case, Input, Layout, Recipe, Step
from fuzzspec.model.validation import validate
from fuzzspec.store.files import FORMAT, about, read_text, require_format, with_lower_keys

FIELDS = [name for kind in (Case, Input, Layout, Recipe, Step) for name in kind.__struct_fields__]


def case_text(case: Case) -> str:
    return msgspec.json.encode({"format": FORMAT, **msgspec.to_builtins(case)}).decode()


def load_case(path: Path) -> Case:
    with about(path):
        return parse_case(read_text(path))


def parse_case(text: str) -> Case:
    data = json.loads(text)
    if not isinstance(data, dict):
        raise UsageError('a case is a JSON object with "inputs" and "steps".')
    data = with_lower_keys(data)
    require_format(data.pop("format", FORMAT))
    case = msgspec.convert(_tidied(data), Case)
    validate(case)
    return case


def _tidied(value: Any, key: str = "") -> Any:
    """Names in lower case, nested values flat, and NaN and infinity as text."""
    if isinstance(value, dict):
        fields = with_lower_keys(value).items()
        return {known_name("key", name, FIELDS): _tidied(item, name) for name, item in fields}
    if isinstance(value, list):
        items = [_tidied(item, key) for item in value]
        if key == "values":
            return [leaf for item in items for leaf in (item if isinstance(item, list) else [item])]
        return items
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if isinstance(value, str):
        return value.replace(" ", "") if key == "subscripts" else value.strip().lower()
    return value
