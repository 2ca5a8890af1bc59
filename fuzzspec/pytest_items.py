"""The items of `pytest --fuzzspec`: one short run for each target and op."""

import math
import re
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from fuzzspec.errors import TargetUnavailable, UsageError
from fuzzspec.execution.job import Job
from fuzzspec.execution.pools import InlinePool
from fuzzspec.execution.started import StartedTargets
from fuzzspec.model.plain_text import printable
from fuzzspec.output import text
from fuzzspec.output.folder import OutFolder
from fuzzspec.search.clock import Budget
from fuzzspec.search.run import Run
from fuzzspec.search.stored import Stored
from fuzzspec.store.known import doubts_about, load_known
from fuzzspec.store.settings import load_settings

DEFAULT_EXAMPLES = 1000


class Fuzzer:
    def __init__(self, config: pytest.Config, flags: dict[str, Any]) -> None:
        flags["seed"] = getattr(config, "workerinput", {}).get("fuzzspec_seed", flags["seed"])
        self.root = config.invocation_params.dir
        self.settings = load_settings(self.root, **flags)
        self.jobs, self.targets = self.settings.make_jobs(), StartedTargets()
        path = self.root / self.settings.known_file()
        self.known = load_known(path)
        self.doubts = doubts_about(self.known, path, named=bool(self.settings.known))

    def items(self, session: pytest.Session) -> list[pytest.Item]:
        return [
            FuzzItem.from_parent(
                session,
                name=f"{job.spec.text}-{op}",
                nodeid=f"fuzzspec::{job.spec.text}-{op}",
                fuzzer=self,
                job=replace(job, ops=(op,)),
            )
            for job in self.jobs
            for op in job.ops
        ]


class FuzzItem(pytest.Item):
    def __init__(self, *, fuzzer: Fuzzer, job: Job, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.fuzzer, self.job = fuzzer, job
        self.add_marker("fuzzspec")

    def runtest(self) -> None:
        settings = self.fuzzer.settings
        examples = settings.max_examples or DEFAULT_EXAMPLES
        budget = Budget(examples=examples, findings=settings.max_findings or math.inf)
        run = Run([self.job], budget, Stored(self.fuzzer.known), InlinePool(self.fuzzer.targets))
        try:
            report = run.execute()
        except UsageError as error:
            problem = printable(str(error))
            tolerable = isinstance(error, TargetUnavailable) and not settings.target
        else:
            problem, tolerable = "", True
        if not tolerable:
            pytest.fail(problem, pytrace=False)
        if problem:
            pytest.skip(problem)
        self.user_properties.append(("cases", report.cases))
        for finding in report.with_status("fixed") + report.with_status("unconfirmed"):
            self.warn(
                pytest.PytestWarning(f"{finding.id} is {finding.status}: {text.title(finding)}")
            )
        if new := report.with_status("new"):
            out = self.fuzzer.root / settings.out / "pytest" / re.sub(r"\W", "_", self.name)
            with closing(OutFolder(out)) as folder:
                folder.write(report)
            ids = " ".join(finding.id for finding in new)
            advice = f'To accept: fuzzspec accept {ids} --out {out} --reason "..."'
            pytest.fail("\n".join([*map(text.finding_text, new), advice]), pytrace=False)
        excuses = [f"{f.id}: {f.reason}" for f in report.with_status("known")]
        if excuses := excuses + text.inherited(report):
            pytest.xfail(printable("; ".join(excuses)))
        if not report.cases:
            pytest.skip("; ".join(text.gaps_of(report.coverage[0])))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"fuzzspec: {self.job.ops[0]} on {self.job.spec.text}"
