"""`fuzzspec run`."""

from contextlib import closing
from pathlib import Path

from fuzzspec.errors import UsageError
from fuzzspec.execution.dask_pool import DaskPool
from fuzzspec.execution.job import Job
from fuzzspec.execution.pools import InlinePool, Pool, ProcessPool
from fuzzspec.model.report import Report
from fuzzspec.output import terminal
from fuzzspec.output.folder import OutFolder
from fuzzspec.output.progress import LiveProgress
from fuzzspec.search.clock import Budget
from fuzzspec.search.events import Event, FindingsChanged, Searched, Superseded
from fuzzspec.search.run import Run
from fuzzspec.search.stored import Stored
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
    with closing(_pool(settings, budget)) as pool:
        named = bool(settings.target)
        report = execute(
            jobs, budget, stored, pool, out, corpus, warnings, all_targets_needed=named
        )
    terminal.print_report(report, out)
    if report.state == "interrupted":
        return 130
    if report.with_status("new"):
        return 1
    if report.unfinished:
        raise UsageError(". ".join(report.unfinished) + ".")
    return 0


def _pool(settings: Settings, budget: Budget) -> Pool:
    if settings.scheduler:
        return DaskPool(settings.scheduler, budget.deadline)
    return ProcessPool(settings.jobs) if settings.jobs > 1 else InlinePool()


def execute(
    jobs: list[Job],
    budget: Budget,
    stored: Stored,
    pool: Pool,
    out: Path,
    corpus: Corpus,
    notes: list[str],
    *,
    all_targets_needed: bool = True,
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

    with closing(OutFolder(out)) as folder:
        terminal.announce_environments(x for job in jobs for x in (job.spec, job.baseline) if x)
        run = Run(jobs, budget, stored, pool, listen)
        run.report.notes += notes
        try:
            folder.begin(run.report)
            with LiveProgress() as progress:
                run.execute(all_targets_needed=all_targets_needed)
        except KeyboardInterrupt:
            run.report.state = "interrupted"
        except Exception:
            folder.write(
                run.report
            ) if run.report.cases or run.report.findings else folder.restore()
            raise
        corpus.update(run.report.findings)
        return folder.write(run.report)
