"""The commands and their flags. Each imports its work when it runs, so that --help is quick."""

import signal
import sys
import time
import traceback
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer
from typer import Argument, Option

from fuzzspec.errors import UsageError
from fuzzspec.model.plain_text import printable

BEGAN = time.monotonic()
app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Targets = Annotated[
    list[str] | None,
    Option(
        metavar="T",
        help="NAME[:BACKEND][:gpu][@VERSION], module:NAME, array-api:NAME or FILE.py:CLASS."
        " Can be repeated.",
    ),
]
OneTarget = Annotated[str | None, Option(metavar="T", help="Default: the finding's own.")]
FindingOrCase = Annotated[str, Argument(metavar="ID", help="A finding, or a case's JSON file.")]
Pythons = Annotated[
    list[str] | None, Option(metavar="T=PATH", help="Run a target in this interpreter.")
]
Timeout = Annotated[
    float | None, Option(metavar="SECONDS", help="For one call, less its compile. Default 10.")
]
Known = Annotated[
    str | None, Option(metavar="FILE", help="Known findings. Default fuzzspec-known.toml.")
]
Ops = Annotated[
    list[str] | None, Option(metavar="FILE.py", help="A file that declares ops of your own.")
]
Out = Annotated[str | None, Option(metavar="DIR", help="The reports. Default reports/latest.")]


class Format(StrEnum):
    script = "script"
    pytest = "pytest"
    markdown = "markdown"


def _settings(**flags: Any) -> Any:
    from fuzzspec.store.settings import load_settings

    return load_settings(Path.cwd(), **flags)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"fuzzspec {version('fuzzspec')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """Find where tensor frameworks disagree with NumPy, each time with a small repro file."""


@app.command()
def run(
    target: Targets = None,
    op: Annotated[list[str] | None, Option(metavar="NAME", help="A case's last step.")] = None,
    ops: Ops = None,
    dtype: Annotated[list[str] | None, Option(metavar="D", help="Use only these dtypes.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Default: a new one.")] = None,
    jobs: Annotated[int | None, Option(metavar="N", help="Default: the cores, up to 8.")] = None,
    max_time: Annotated[
        float | None, Option(metavar="SECONDS", help="For the search of the whole run. Default 60.")
    ] = None,
    deadline: Annotated[
        float | None,
        Option(
            metavar="SECONDS",
            help="For the whole command. Default twice --max-time plus 60; inf for none.",
        ),
    ] = None,
    max_examples: Annotated[
        int | None, Option(metavar="N", help="Cases for each target and op.")
    ] = None,
    max_findings: Annotated[int | None, Option(metavar="N", help="Stop at N new ones.")] = None,
    timeout: Timeout = None,
    rtol: Annotated[float | None, Option(metavar="R", help="Switch to plain allclose.")] = None,
    atol: Annotated[float | None, Option(metavar="A", help="Switch to plain allclose.")] = None,
    python: Pythons = None,
    baseline: Annotated[
        list[str] | None, Option(metavar="T", help="A failure that T has too fails no run.")
    ] = None,
    baseline_python: Annotated[
        str | None,
        Option(metavar="PATH", help="The baseline's interpreter. Alone: each target in it."),
    ] = None,
    known: Known = None,
    corpus: Annotated[
        str | None, Option(metavar="DIR", help="Cases to replay first. Default OUT/corpus.")
    ] = None,
    out: Out = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Spread the work over a Dask cluster.")
    ] = None,
) -> int:
    """Search for disagreements. Exits 1 if it finds a new one."""
    settings = _settings(**locals())
    from fuzzspec.cli.fuzzing import fuzz

    return fuzz(settings, time.monotonic() - BEGAN)


@app.command()
def accept(
    reason: Annotated[str, Option(metavar="TEXT", help="Why, such as a link to the bug.")],
    ids: Annotated[
        list[str] | None, Argument(metavar="ID...", help="Findings of the last run.")
    ] = None,
    every: Annotated[bool, Option("--all", help="Every new finding of the last run.")] = False,
    known: Known = None,
    out: Out = None,
) -> int:
    """Add findings to the known-findings file, so that they no longer fail a run."""
    if bool(ids) == every:
        raise UsageError("Name the findings to accept, or give --all, but not both.")
    from fuzzspec.cli.findings import accept_findings

    return accept_findings(_settings(known=known, out=out), ids or [], reason)


@app.command()
def repro(
    finding: FindingOrCase,
    format: Annotated[Format, Option(case_sensitive=False, help="What to write.")] = Format.script,
    target: OneTarget = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Default: standard output.")
    ] = None,
    ops: Ops = None,
    timeout: Timeout = None,
    python: Pythons = None,
    known: Known = None,
    out: Out = None,
) -> int:
    """Write a finding as a script, a pytest test, or Markdown for a bug tracker."""
    from fuzzspec.cli.findings import write_repro

    targets = [target] if target else []
    settings = _settings(
        target=targets, ops=ops, timeout=timeout, python=python, known=known, out=out
    )
    return write_repro(settings, finding, targets, format, output)


@app.command()
def replay(
    finding: FindingOrCase,
    target: Targets = None,
    ops: Ops = None,
    timeout: Timeout = None,
    python: Pythons = None,
    known: Known = None,
    out: Out = None,
) -> int:
    """Run a finding or a case on any targets and releases. Exits 1 if it shows on one."""
    from fuzzspec.cli.findings import replay_finding

    settings = _settings(
        target=target, ops=ops, timeout=timeout, python=python, known=known, out=out
    )
    return replay_finding(settings, finding, target or [])


@app.command()
def shrink(
    case: Annotated[
        Path, Argument(metavar="FILE", help="A case as JSON, or a program as FILE.py.")
    ],
    target: Targets = None,
    ops: Ops = None,
    timeout: Timeout = None,
    python: Pythons = None,
    out: Annotated[str | None, Option(metavar="DIR", help="Default reports/latest/shrunk.")] = None,
) -> int:
    """Shrink and explain a case or a program of your own. Exits 1 if it fails."""
    from fuzzspec.cli.shrinking import shrink_file
    from fuzzspec.store.reports import SHRUNK

    settings = _settings(target=target, ops=ops, timeout=timeout, python=python)
    return shrink_file(settings, case, Path(out) if out else Path(settings.out, SHRUNK))


@app.command()
def bisect(
    finding: FindingOrCase,
    start: Annotated[str, Option("--from", metavar="VERSION", help="A release at one end.")],
    end: Annotated[str, Option("--to", metavar="VERSION", help="The one at the other.")],
    target: OneTarget = None,
    as_json: Annotated[bool, Option("--json", help="Print the answer as JSON.")] = False,
    ops: Ops = None,
    timeout: Timeout = None,
    known: Known = None,
    out: Out = None,
) -> int:
    """Find the published release that brought a failure in, or fixed it."""
    from fuzzspec.cli.releases import bisect_finding

    targets = [target] if target else []
    settings = _settings(target=targets, ops=ops, timeout=timeout, known=known, out=out)
    return bisect_finding(settings, finding, targets, [start, end], as_json)


@app.command()
def environments(
    remove: Annotated[
        list[str] | None, Option(metavar="NAME", help="Remove this one. Can be repeated.")
    ] = None,
    prune: Annotated[
        float | None, Option(metavar="DAYS", min=0, help="Remove those unused for so long.")
    ] = None,
) -> int:
    """List the cached environments of releases, and remove some."""
    from fuzzspec.cli.releases import manage_environments

    return manage_environments([Path(name).name for name in remove or []], prune)


@app.command()
def support() -> int:
    """Print the table of ops, phases and backends, and each target's declared limits."""
    from fuzzspec.output.support import support_markdown

    print(support_markdown(), end="")
    return 0


def _interrupt(*_: object) -> NoReturn:
    for number in (
        signal.SIGINT,
        signal.SIGTERM,
    ):  # A second signal must not cut the reports short.
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def main() -> NoReturn:
    signal.signal(signal.SIGINT, _interrupt)
    signal.signal(signal.SIGTERM, _interrupt)
    try:
        status = app(sys.argv[1:] or ["--help"], "fuzzspec", standalone_mode=False)
    except (KeyboardInterrupt, typer.Abort):
        status = 130
    except Exception as error:
        status = 2
        if isinstance(error, UsageError) or hasattr(error, "format_message"):  # Ours, or Typer's.
            message = getattr(error, "format_message", error.__str__)()
            print(f"fuzzspec: {printable(' '.join(message.split()))}", file=sys.stderr)
        else:
            print(printable(traceback.format_exc(), keep="\n"), end="", file=sys.stderr)
            print("fuzzspec: this is a fault of fuzzspec's own, not a finding.", file=sys.stderr)
    sys.exit(status)
