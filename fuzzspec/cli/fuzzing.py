"""`fuzzspec run` and `fuzzspec shrink`."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

from fuzzspec.errors import UsageError
from fuzzspec.execution.dask_pool import DaskPool
from fuzzspec.execution.job import Job
from fuzzspec.execution.pools import InlinePool, Pool, ProcessPool
from fuzzspec.model.report import Report
from fuzzspec.output import terminal
from fuzzspec.output.folder import OutFolder
from fuzzspec.output.progress import LiveProgress
from fuzzspec.program.scope import Scope
from fuzzspec.search.clock import Budget
from fuzzspec.search.events import Event, FindingsChanged, Searched, Superseded
from fuzzspec.search.run import Run
from fuzzspec.search.stored import CorpusCase, Stored
from fuzzspec.store.cases import case_text, load_case
from fuzzspec.store.corpus import Corpus
from fuzzspec.store.known import doubts_about, load_known
from fuzzspec.store.settings import Settings


def fuzz(settings: Settings, seconds_gone: float) -> int:
    budget, jobs, out = settings.budget(seconds_gone), settings.make_jobs(), Path(settings.out)
    corpus, known = Corpus(settings.corpus_folder()), load_known(settings.known_file())
    warnings = doubts_about(known, settings.known_file(), named=bool(settings.known))
    for warning in warnings:
        terminal.warn(warning)
    stored = Stored(known, corpus.load(job.spec for job in jobs))
    report = _execute(settings, jobs, budget, stored, out, corpus, warnings)
    terminal.print_report(report, out)
    if report.state == "interrupted":
        return 130
    if report.with_status("new"):
        return 1
    if report.unfinished:
        raise UsageError(". ".join(report.unfinished) + ".")
    return 0


def shrink_case(settings: Settings, path: Path, out: Path) -> int:
    case = load_case(path)
    if not settings.target:
        raise UsageError("Name the target on which the case fails, with --target.")
    jobs = [
        replace(job, scope=Scope(ranks=tuple(range(64)), ops=job.scope.ops))
        for job in settings.jobs_for(case)
    ]
    targets = {job.spec.unversioned for job in jobs}
    stored = Stored(corpus=[CorpusCase(target, "", case) for target in targets])
    settings.jobs, settings.scheduler = 1, ""
    report = _execute(settings, jobs, Budget(examples=0), stored, out, Corpus(out / "corpus"), [])
    console = terminal.make_console()
    for finding in report.findings:
        terminal.print_finding(console, finding, out)
        console.print(f"  JSON     {case_text(finding.case)}")
    if report.state == "interrupted":
        return 130
    if report.findings:
        return 1
    if unchecked := [note for note in report.notes if "not checked" in note]:
        raise UsageError(f"{path}: {unchecked[0]}")
    console.print(f"{path} passes on {', '.join(settings.target)}: there is nothing to shrink.")
    return 0


def _pool(settings: Settings, budget: Budget) -> Pool:
    if settings.scheduler:
        return DaskPool(settings.scheduler, budget.deadline)
    return ProcessPool(settings.jobs) if settings.jobs > 1 else InlinePool()


def _execute(
    settings: Settings,
    jobs: list[Job],
    budget: Budget,
    stored: Stored,
    out: Path,
    corpus: Corpus,
    notes: list[str],
) -> Report:
    def listen(event: Event) -> None:
        progress.show(event, run.report)
        if isinstance(event, Superseded):
            corpus.supersede(event.target, event.name)
        elif isinstance(event, FindingsChanged):
            corpus.update(run.report.findings)
            folder.write(run.report) if event.urgent else folder.write_if_due(run.report, 0)
        elif isinstance(event, Searched):
            folder.write_if_due(run.report)

    with closing(OutFolder(out)) as folder, closing(_pool(settings, budget)) as pool:
        terminal.announce_environments(job.spec for job in jobs)
        run = Run(jobs, budget, stored, pool, listen)
        run.report.notes += notes
        try:
            folder.begin(run.report)
            with LiveProgress() as progress:
                run.execute(all_targets_needed=bool(settings.target))
        except KeyboardInterrupt:
            run.report.state = "interrupted"
        except Exception:
            folder.write(
                run.report
            ) if run.report.cases or run.report.findings else folder.restore()
            raise
        corpus.update(run.report.findings)
        return folder.write(run.report)
