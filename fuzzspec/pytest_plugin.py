"""`pytest --fuzzspec`. Without the flag this module is all that loads, and it imports no more."""

from collections.abc import Generator
from typing import Any

import pytest

from fuzzspec.errors import UsageError


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("fuzzspec", "differential fuzzing against NumPy")
    group.addoption("--fuzzspec", action="store_true", help="Add an item for each target and op.")
    for name, metavar in (("target", "T"), ("op", "OP"), ("dtype", "D")):
        text = f"Only this {name}. Can be repeated."
        group.addoption(f"--fuzzspec-{name}", action="append", metavar=metavar, help=text)
    group.addoption("--fuzzspec-seed", type=int, metavar="N", help="Default: a new one.")
    group.addoption("--fuzzspec-max-examples", type=int, metavar="N", help="Cases for each item.")
    group.addoption("--fuzzspec-known", metavar="FILE", help="Known findings, which xfail.")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "fuzzspec: an item that --fuzzspec added")
    if config.getoption("fuzzspec"):
        from fuzzspec.pytest_items import Fuzzer

        try:
            config.pluginmanager.register(_Hooks(Fuzzer(config)))
        except UsageError as error:
            raise pytest.UsageError(f"fuzzspec: {error}") from None


class _Hooks:
    def __init__(self, fuzzer: Any) -> None:
        self.fuzzer = fuzzer

    def pytest_report_header(self) -> str:
        return f"fuzzspec: --fuzzspec-seed {self.fuzzer.settings.seed}"

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["fuzzspec_seed"] = self.fuzzer.settings.seed

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if isinstance(collector, pytest.Session):
            report.result.extend(self.fuzzer.items(collector))
        return report

    def pytest_unconfigure(self) -> None:
        self.fuzzer.targets.close()
