"""The report as one HTML page that needs nothing else."""

from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined

from fuzzspec.model.describe import printable
from fuzzspec.model.report import Report
from fuzzspec.output import text


def report_html(report: Report) -> str:
    environment = Environment(
        loader=PackageLoader("fuzzspec.output"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["printable"] = partial(printable, keep="\n")
    return environment.get_template("report.html").render(report=report, text=text) + "\n"
