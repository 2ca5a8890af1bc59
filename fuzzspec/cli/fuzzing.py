"""`fuzzspec run` and `fuzzspec shrink`."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

from fuzzspec.errors import UsageError
from fuzzspec.execution.job import Job
from fuzzspec.execution.pools import DaskPool, InlinePool, Pool, ProcessPool
from fuzzspec.model.report import Report
from fuzzspec.model.scope import Scope
from fuzzspec.output import terminal, text
from fuzzspec.output.folder import OutFolder
from fuzzspec.search.events import Event, Found, Searched
from fuzzspec.search.run import Budget, Run, Stored
from fuzzspec.store.cases import case_text, load_case
from fuzzspec.store.corpus import add_to_corpus, load_corpus
from fuzzspec.store.known import load_known
from fuzzspec.store.settings import Settings


def fuzz(settings: Settings) -> int:
    jobs, out = settings.make_jobs(), Path(settings.out)
    corpus = load_corpus(settings.corpus_folder(), [job.spec for job in jobs])
    stored = Stored(load_known(Path(settings.known)), corpus)
    report = _execute(settings, jobs, settings.budget(), stored, OutFolder(out))
    terminal.print_report(report, out)
    if report.state == "interrupted":
        return 130
    if report.with_status("new"):
        return 1
    if not report.cases:
        reasons = [reason for row in report.coverage for reason in text.gaps_of(row)]
        raise UsageError(f"Nothing was checked: {[*reasons, 'no target can run here'][0]}.")
    return 0


def shrink_case(settings: Settings, path: Path, out: Path) -> int:
    case = load_case(path)
    if not settings.target:
        raise UsageError("Name the target on which the case fails, with --target.")
    scope = Scope(ranks=tuple(range(64)))
    jobs = [replace(job, ops=(case.op,), scope=scope) for job in settings.make_jobs()]
    stored = Stored(corpus=[(target, case) for target in {job.spec.unversioned for job in jobs}])
    settings.jobs, settings.scheduler, settings.corpus = 1, "", str(out / "corpus")
    report = _execute(settings, jobs, Budget(examples=0), stored, OutFolder(out))
    console = terminal.make_console()
    for finding in report.findings:
        terminal.print_finding(console, finding, out)
        console.print(f"  JSON     {case_text(finding.case)}", soft_wrap=True)
    if report.state == "interrupted":
        return 130
    if report.findings:
        return 1
    if unchecked := [note for note in report.notes if "not checked" in note]:
        raise UsageError(f"{path}: {unchecked[0]}")
    console.print(f"{path} passes on {', '.join(settings.target)}: there is nothing to shrink.")
    return 0


def _pool(settings: Settings) -> Pool:
    if settings.scheduler:
        return DaskPool(settings.scheduler)
    return ProcessPool(settings.jobs) if settings.jobs > 1 else InlinePool()


def _execute(
    settings: Settings, jobs: list[Job], budget: Budget, stored: Stored, folder: OutFolder
) -> Report:
    def listen(event: Event) -> None:
        progress.show(event, run.report)
        if isinstance(event, Found) and event.finding.status == "new":
            add_to_corpus(settings.corpus_folder(), event.finding)
        if isinstance(event, Found | Searched):
            folder.update(run.report, now=isinstance(event, Found))

    terminal.announce_environments(job.spec for job in jobs)
    run = Run(jobs, budget, stored, listen)
    try:
        with terminal.LiveProgress() as progress, closing(_pool(settings)) as pool:
            run.execute(pool, all_targets_needed=bool(settings.target))
    except KeyboardInterrupt:
        run.report.state = "interrupted"
    except Exception:
        run.report.state = "failed"
        if folder.is_written:  # A run that never began leaves the last report as it was.
            folder.finish(run.report)
        raise
    folder.finish(run.report)
    return run.report
