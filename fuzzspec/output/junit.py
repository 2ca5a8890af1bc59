"""JUnit XML: a suite for each target, and a test for each op and each finding."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from fuzzspec.model.plain_text import printable
from fuzzspec.model.report import Report, TargetReport
from fuzzspec.output import text

COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
NOT_OVER = {
    "running": "The run has not ended: it is still going, or it was killed",
    "interrupted": "The run was interrupted",
    "failed": "The run failed",
}


def junit_xml(report: Report) -> str:
    root = Element("testsuites", name="fuzzspec", time=str(report.seconds))
    root.extend(_suite(report, target) for target in report.targets)
    if reasons := [*filter(None, [NOT_OVER.get(report.state)]), *report.unfinished]:
        suite = SubElement(root, "testsuite", name="run")
        _test(suite, "finishes", "error", reasons[0], "\n".join(map(printable, reasons)))
    for element in [root, *root]:
        for name, tag in COUNTED.items():
            element.set(name, str(len(element.findall(f".//{tag}"))))
    ElementTree.indent(root)
    return ElementTree.tostring(root, "unicode", xml_declaration=False) + "\n"


def _suite(report: Report, target: TargetReport) -> Element:
    suite = Element("testsuite", name=target.target)
    if target.unavailable:
        _test(suite, "start", "skipped", target.unavailable)
    for finding in report.findings:
        if finding.target == target.target:
            tag = {"new": "failure", "fixed": ""}.get(finding.status, "skipped")
            message = f"{finding.status}: {finding.reason or text.title(finding)}"
            _test(suite, f"{finding.op} {finding.id}", tag, message, text.finding_text(finding))
    for row in report.coverage:
        if row.target == target.target and not text.findings_in(report, row, "new"):
            _test(suite, row.op, "" if row.cases else "skipped", "; ".join(text.gaps_of(row)))
    return suite


def _test(suite: Element, name: str, tag: str = "", message: str = "", body: str = "") -> None:
    classname = f"fuzzspec.{suite.get('name')}"
    case = SubElement(suite, "testcase", classname=classname, name=printable(name))
    if tag:
        SubElement(case, tag, message=printable(message)).text = printable(body, keep="\n")
