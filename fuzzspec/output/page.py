"""The report as one HTML page that needs nothing else."""

import math
from functools import cache, partial

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from fuzzspec.model.plain_text import printable
from fuzzspec.model.report import SEVERITIES, STATUSES, Finding, Report
from fuzzspec.output import text

SHADES = 5  # One for each power of ten.


def report_html(report: Report) -> str:
    return _template().render(report=report) + "\n"


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("fuzzspec.output"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        printable=partial(printable, keep="\n"), anchor=_anchor, shade=_shade
    )
    environment.globals.update(text=text, SEVERITIES=SEVERITIES, STATUSES=STATUSES, SHADES=SHADES)
    return environment.get_template("report.html")


def _anchor(finding: Finding) -> str:
    """Releases share an id."""
    return "@".join([finding.id, *finding.target.split("@")[1:]])


def _shade(cases: int) -> int:
    return min(int(math.log10(cases)) + 1, SHADES) if cases else 0
