"""`fuzzspec shrink`, of a case in JSON or of a function in torch or NumPy."""

import sys
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from fuzzspec.cli.fuzzing import execute
from fuzzspec.errors import TargetUnavailable, UsageError
from fuzzspec.execution.job import Job
from fuzzspec.execution.pools import InlinePool, perform
from fuzzspec.execution.started import StartedTargets
from fuzzspec.model.case import Case
from fuzzspec.output import terminal
from fuzzspec.program.scope import Scope
from fuzzspec.recording.narrowing import Narrowed, narrow
from fuzzspec.recording.steps import Program, program_of
from fuzzspec.recording.trace import record
from fuzzspec.search.clock import Budget
from fuzzspec.search.stored import CorpusCase, Stored
from fuzzspec.store.cases import case_text, load_case
from fuzzspec.store.corpus import Corpus
from fuzzspec.store.files import about
from fuzzspec.store.settings import Settings
from fuzzspec.targets.environments import interpreter_for
from fuzzspec.targets.registry import target_for
from fuzzspec.worker.deadline import Deadline

PATIENCE = 5  # Times a run's budget for one finding, since no search is waiting.
LONGEST_JSON = 2000


def shrink_file(settings: Settings, path: Path, out: Path) -> int:
    case = None if path.suffix.lower() == ".py" else load_case(path, large=True)
    if not settings.target:
        raise UsageError("Name the target on which the case fails, with --target.")
    jobs = [
        replace(job, scope=Scope(ranks=tuple(range(64)), ops=job.scope.ops), patience=PATIENCE)
        for job in settings.jobs_for(case)
    ]
    with closing(StartedTargets()) as targets:
        failing, gaps = ([[case]] * len(jobs), []) if case else _recorded(path, jobs, targets)
        pairs = list(zip(jobs, failing, strict=True))
        corpus = [CorpusCase(job.spec.unversioned, "", x) for job, cases in pairs for x in cases]
        jobs = [replace(job, ops=_last_ops(cases) or job.ops[:1]) for job, cases in pairs]
        stored, pool = Stored(corpus=corpus), InlinePool(targets)
        report = execute(jobs, Budget(examples=0), stored, pool, out, Corpus(out / "corpus"), gaps)
    console = terminal.make_console()
    for finding in report.findings:
        terminal.print_finding(console, finding, out)
        if len(text := case_text(finding.case)) <= LONGEST_JSON:
            console.print(f"  JSON     {text}")
    gaps += [note for note in report.notes if "not checked" in note and note not in gaps]
    if report.state == "interrupted":
        return 130
    if report.findings:
        for gap in gaps:
            terminal.warn(f"{path}: {gap}.")
        return 1
    if gaps:
        reasons = "; ".join(gap.rstrip(".") for gap in gaps)
        raise UsageError(f"{path}: nothing that was compared fails, but not all was: {reasons}.")
    if corpus and not case:
        raise UsageError(f"{path}: a step failed once, and not again in a fresh worker.")
    console.print(f"{path} passes on {', '.join(settings.target)}: there is nothing to shrink.")
    return 0


def _last_ops(cases: list[Case]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(case.op for case in cases))


def _recorded(
    path: Path, jobs: list[Job], targets: StartedTargets
) -> tuple[list[list[Case]], list[str]]:
    """The failing cases of each job, and what could not be checked."""
    terminal.announce_environments(job.spec for job in jobs)
    torches = [job.spec for job in jobs if job.spec.name == "torch"]
    python = interpreter_for(target_for(torches[0])) if torches else sys.executable
    with tempfile.TemporaryDirectory() as folder:
        with about(path):
            path.open().close()
            trace = record(path, python, Path(folder), jobs[0].timeout)
        program = program_of(trace)
        narrowed = [_narrowed(program, job, targets) for job in jobs]
    failing = [x.cases for x in narrowed]
    gaps = program.gaps + [gap for x in narrowed for gap in x.unchecked]
    if not any(failing):
        gaps += filter(None, [trace.ending, "" if program.steps or gaps else "it computes nothing"])
    return failing, list(dict.fromkeys(gaps))


def _narrowed(program: Program, job: Job, targets: StartedTargets) -> Narrowed:
    if not program.steps:
        return Narrowed([], [])
    narrowed, _ = perform(targets, narrow, job, Deadline(), program)
    if isinstance(narrowed, TargetUnavailable):
        raise UsageError(f"{job.spec.text} cannot start: {narrowed}")
    return narrowed
