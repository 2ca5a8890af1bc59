"""`pytest --fuzzspec`. Without the flag this module is all that loads, and it imports no more."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

import pytest

from fuzzspec.errors import UsageError

FLAGS = (
    "target",
    "op",
    "ops",
    "dtype",
    "seed",
    "max_examples",
    "known",
    "baseline",
    "baseline_python",
)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("fuzzspec", "differential fuzzing against NumPy")
    group.addoption("--fuzzspec", action="store_true", help="Add an item for each target and op.")
    for name, metavar in (("target", "T"), ("op", "OP"), ("dtype", "D")):
        text = f"Only this {name}. Can be repeated."
        group.addoption(f"--fuzzspec-{name}", action="append", metavar=metavar, help=text)
    group.addoption(
        "--fuzzspec-ops", action="append", metavar="FILE.py", help="Declares ops of your own."
    )
    group.addoption("--fuzzspec-seed", type=int, metavar="N", help="Default: a new one.")
    group.addoption("--fuzzspec-max-examples", type=int, metavar="N", help="Cases for each item.")
    group.addoption("--fuzzspec-known", metavar="FILE", help="Known findings, which xfail.")
    group.addoption(
        "--fuzzspec-baseline", action="append", metavar="T", help="Failures that T has too xfail."
    )
    group.addoption("--fuzzspec-baseline-python", metavar="PATH", help="Its interpreter.")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "fuzzspec: an item that --fuzzspec added")
    flags = {name: config.getoption(f"fuzzspec_{name}") for name in FLAGS}
    given = [name.replace("_", "-") for name, value in flags.items() if value is not None]
    doubts = [f"--fuzzspec-{name} does nothing without --fuzzspec." for name in given]
    if config.getoption("fuzzspec"):
        from fuzzspec.pytest_items import Fuzzer

        try:
            fuzzer = Fuzzer(config, flags)
        except UsageError as error:
            raise pytest.UsageError(f"fuzzspec: {error}") from None
        config.pluginmanager.register(_Hooks(fuzzer))
        doubts = fuzzer.doubts
    if doubts and not hasattr(config, "workerinput"):
        config.pluginmanager.register(_Warnings(doubts))


class _Warnings:
    """Printed, since a filter that turns warnings into errors would end the whole session."""

    def __init__(self, messages: list[str]) -> None:
        self.messages = messages

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for message in self.messages:
            terminalreporter.write_line(f"fuzzspec: warning: {message}", yellow=True)


class _Hooks:
    def __init__(self, fuzzer: Any) -> None:
        self.fuzzer = fuzzer

    def pytest_report_header(self) -> str:
        return f"fuzzspec: --fuzzspec-seed {self.fuzzer.settings.seed}"

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["fuzzspec_seed"] = self.fuzzer.settings.seed

    @pytest.hookimpl(hookwrapper=True)  # pluggy 1.0 has no other kind of wrapper.
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        outcome = yield
        if isinstance(collector, pytest.Session) and not outcome.excinfo:
            outcome.get_result().result.extend(self.fuzzer.items(collector))

    def pytest_unconfigure(self) -> None:
        self.fuzzer.targets.close()
