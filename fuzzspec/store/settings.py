"""Settings, from `[tool.fuzzspec]` and from flags, which win."""

import math
import os
import secrets
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from fuzzspec.errors import UsageError, known_name, unknown_name
from fuzzspec.execution.job import DEFAULT_TIMEOUT, Job
from fuzzspec.model.case import Case
from fuzzspec.model.dtypes import DTYPES
from fuzzspec.ops import OPS, op_named
from fuzzspec.oracles.compare import Tolerance
from fuzzspec.own.files import OpsFile, load_ops
from fuzzspec.program.scope import Scope
from fuzzspec.search.clock import Budget
from fuzzspec.store.files import about, read_text
from fuzzspec.targets.registry import DEFAULT_TARGETS, target_for
from fuzzspec.targets.spec import OF_A_MODULE, TargetSpec, parse_spec
from fuzzspec.worker.deadline import Deadline

Count = Annotated[int, Meta(ge=1)]
Seconds = Annotated[float, Meta(gt=0, le=1e6)]
Bound = Annotated[float, Meta(ge=0, le=1e300)]
DEFAULT_SECONDS = 60
DEFAULT_KNOWN = "fuzzspec-known.toml"
MOST_DEFAULT_JOBS = 8
LISTS = ("target", "op", "ops", "dtype", "python", "baseline")
PATHS = ("known", "corpus", "out")


class Settings(Struct, rename="kebab"):
    target: list[str] = []
    op: list[str] = []
    ops: list[str] = []  # Files that declare the user's own.
    dtype: list[str] = []
    seed: Annotated[int, Meta(ge=0, le=2**63 - 1)] = msgspec.field(
        default_factory=lambda: secrets.randbelow(10**9)
    )
    jobs: Annotated[int, Meta(ge=1, le=1024)] = min(os.cpu_count() or 1, MOST_DEFAULT_JOBS)
    max_time: Seconds | None = None
    deadline: Annotated[float, Meta(gt=0)] | None = None  # inf lifts the default.
    max_examples: Count | None = None
    max_findings: Count | None = None
    timeout: Seconds = DEFAULT_TIMEOUT
    rtol: Bound | None = None
    atol: Bound | None = None
    python: list[str] = []
    baseline: list[str] = []
    baseline_python: str = ""
    known: str = ""
    corpus: str = ""
    out: str = "reports/latest"
    scheduler: str = ""

    def corpus_folder(self) -> Path:
        return Path(self.corpus) if self.corpus else Path(self.out, "corpus")

    def known_file(self) -> Path:
        return Path(self.known or DEFAULT_KNOWN)

    def budget(self, seconds_gone: float = 0) -> Budget:
        seconds = self.max_time or (math.inf if self.max_examples else DEFAULT_SECONDS)
        whole = self.deadline or 2 * seconds + 60
        deadline = Deadline(math.inf if whole > 1e7 else whole - seconds_gone)
        return Budget(
            seconds, self.max_examples or math.inf, self.max_findings or math.inf, deadline
        )

    def specs(self) -> list[TargetSpec]:
        specs: dict[str, TargetSpec] = {}
        for spec in map(parse_spec, self.target or DEFAULT_TARGETS):
            target_for(spec)
            specs.setdefault(spec.canonical, spec)
        # A framework's name stands for all of its backends, unless one is named too.
        for entry in sorted(self.python, key=lambda entry: len(entry.partition("=")[0])):
            name, _, path = entry.partition("=")
            if not path:
                raise UsageError(f"Cannot read --python {entry!r}. Write TARGET=PATH.")
            named = parse_spec(name)
            if named.name not in OF_A_MODULE:
                target_for(named)
            for key, spec in specs.items():
                if named.canonical in (spec.canonical, spec.unversioned, spec.name):
                    specs[key] = replace(spec, python=path)
        return list(specs.values())

    def baselines(self, specs: list[TargetSpec]) -> list[TargetSpec | None]:
        """For each target, one of its framework: with its own backend, if there is one."""
        named = [replace(parse_spec(x), python=self.baseline_python) for x in self.baseline]
        if self.baseline_python and not named:
            texts = (spec.without_version for spec in specs)
            return [replace(parse_spec(text), python=self.baseline_python) for text in texts]
        for baseline in named:
            target_for(baseline)
            if all(spec.family != baseline.family for spec in specs):
                raise UsageError(
                    f"The baseline {baseline.text} is of no target's framework. The targets are"
                    f" {', '.join(spec.text for spec in specs)}."
                )
        chosen: list[TargetSpec | None] = []
        for spec in specs:
            kin = [x for x in named if x.family == spec.family]
            kin = [x for x in kin if x.unversioned == spec.unversioned] or kin
            if len(set(kin)) > 1:
                raise UsageError(f"{spec.text} has two baselines: {kin[0].text} and {kin[1].text}.")
            chosen.append(kin[0] if kin else None)
        return chosen

    def make_jobs(self) -> list[Job]:
        files = self.ops_files()
        own = load_ops(files)
        every = (*OPS, *(op.name for op in own))
        names = {op.own.name.lower(): op.name for op in own if op.own}
        named = {names.get(x.strip().lower()) or op_named(x, every) for x in self.op}
        ops = named or set(names.values()) or set(OPS)
        dtypes = {known_name("dtype", dtype, DTYPES) for dtype in self.dtype} or set(DTYPES)
        scope = Scope(dtypes=tuple(filter(dtypes.__contains__, DTYPES)), ops=every)
        tolerance = None
        if (self.rtol, self.atol) != (None, None):  # The other takes allclose's default.
            tolerance = Tolerance(
                1e-5 if self.rtol is None else self.rtol, 1e-8 if self.atol is None else self.atol
            )
        ordered, specs = tuple(filter(ops.__contains__, every)), self.specs()
        if ops.isdisjoint(OPS):
            specs = _with_kernels(specs, ordered, named=bool(self.target))
        asked = bool(self.op or files)
        job = Job(specs[0], self.seed, ordered, scope, self.timeout, tolerance, asked, files)
        pairs = zip(specs, self.baselines(specs), strict=True)
        return [replace(job, spec=spec, baseline=baseline) for spec, baseline in pairs]

    def jobs_for(self, case: Case | None) -> list[Job]:
        """With no case, for any of the built-in ops."""
        alone = msgspec.structs.replace(self, op=[], ops=[], baseline=[], baseline_python="")
        if case is None:
            return alone.make_jobs()
        if case.op not in (*OPS, *(op.name for op in load_ops(self.ops_files()))):
            raise UsageError(f"The case uses {case.op}. Name the file that declares it with --ops.")
        files = self.ops * (case.op not in OPS)  # They may use the name of a built-in op.
        return msgspec.structs.replace(alone, op=[case.op], ops=files).make_jobs()

    def ops_files(self) -> tuple[OpsFile, ...]:
        files = []
        for path in dict.fromkeys(Path(name).expanduser().resolve() for name in self.ops):
            with about(path):
                files.append(OpsFile(path, read_text(path)))
        return tuple(files)


def _with_kernels(
    specs: list[TargetSpec], ops: tuple[str, ...], *, named: bool
) -> list[TargetSpec]:
    """Of the default targets, those that can run one of these ops of the user's."""
    able = [spec for spec in specs if any(map(target_for(spec).offers, ops))]
    if not able:
        keys = {key for op in ops if (own := OPS[op].own) for key in own.kernels}
        raise UsageError(
            f"There are kernels for {', '.join(sorted(keys))}, and none for"
            f" {', '.join(spec.text for spec in specs) if named else 'a default target'}."
        )
    return specs if named else able


def load_settings(folder: Path, **flags: Any) -> Settings:
    given = {
        name.replace("_", "-"): value for name, value in flags.items() if value not in (None, [])
    }
    stored = _stored_settings(folder, "ops" in given)
    try:
        settings = msgspec.convert(stored | given, Settings)
    except msgspec.ValidationError as error:
        complaint, _, name = str(error).partition(" - at `$.")
        name = name.rstrip("`")
        advice = " For no deadline, write inf." * (name == "deadline")
        raise UsageError(f"--{name} cannot be {given.get(name)}. {complaint}.{advice}") from None
    targets = [spec for spec in settings.specs() if spec.python]
    if "python" in given and not targets:
        name = given["python"][0].partition("=")[0]
        raise unknown_name("target in --python", name, [spec.text for spec in settings.specs()])
    return settings


def _stored_settings(folder: Path, has_ops: bool) -> dict[str, Any]:
    paths = (parent / "pyproject.toml" for parent in (folder, *folder.parents))
    path = next((path for path in paths if path.is_file()), None)
    if path is None:
        return {}
    with about(path):
        document = tomllib.loads(read_text(path))
        for name in ("tool", "fuzzspec"):
            tables = [value for key, value in document.items() if key.lower() == name]
            document = msgspec.convert(tables[0], dict[str, Any]) if tables else {}
        table: dict[str, Any] = {}
        for key, value in document.items():
            name = key.lower().replace("_", "-")
            if name != "ops" or not _names_files(value):  # It is also the plural of `op`.
                name = name[:-1] if name[:-1] in LISTS and name.endswith("s") else name
            name = known_name("setting", name, Settings.__struct_encode_fields__)
            if name in table:
                raise UsageError(f"{name} is set twice.")
            table[name] = _value(name, value, path.parent)
        settings = msgspec.convert(table, Settings)
        # A flag may yet name the file that declares an op, or the baseline's target.
        msgspec.structs.replace(
            settings, op=[] if has_ops or settings.ops else settings.op, ops=[], baseline=[]
        ).make_jobs()
    return table


def _names_files(value: Any) -> bool:
    names = value if isinstance(value, list) else [value]
    return any(str(name).strip().lower().endswith(".py") for name in names)


def _value(name: str, value: Any, root: Path) -> Any:
    """Paths in the file count from the file, wherever the command runs."""
    if name == "python" and isinstance(value, dict):
        value = [f"{target}={path}" for target, path in value.items()]
    if name in LISTS and isinstance(value, str):
        value = [value]
    if name == "ops":
        return [str(root / Path(str(path).strip()).expanduser()) for path in value]
    if name == "baseline-python" and isinstance(value, str) and "/" in value:
        return str(root / Path(value).expanduser())
    if name in ("target", "baseline") and isinstance(value, list):
        return [str(root / x) if isinstance(x, str) and ".py:" in x else x for x in value]
    if name == "python" and isinstance(value, list):
        entries = [str(entry).partition("=") for entry in value]
        return [f"{t}={root / Path(p).expanduser() if '/' in p else p}" for t, _, p in entries]
    return (
        str(root / Path(value).expanduser()) if name in PATHS and isinstance(value, str) else value
    )
