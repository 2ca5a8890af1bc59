"""JUnit XML: a suite for each target, and a test for each op and each finding."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from fuzzspec.model.describe import printable
from fuzzspec.model.report import Report, TargetReport
from fuzzspec.output import text


def junit_xml(report: Report) -> str:
    root = Element("testsuites", name="fuzzspec", time=str(report.seconds))
    root.extend(_suite(report, target) for target in report.targets)
    for element in [root, *root]:
        for name, tag in (("tests", "testcase"), ("failures", "failure"), ("skipped", "skipped")):
            element.set(name, str(len(element.findall(f".//{tag}"))))
        element.set("errors", "0")
    ElementTree.indent(root)
    return ElementTree.tostring(root, "unicode", xml_declaration=False) + "\n"


def _suite(report: Report, target: TargetReport) -> Element:
    suite = Element("testsuite", name=target.target)

    def test(name: str, tag: str = "", message: str = "", body: str = "") -> None:
        case = SubElement(suite, "testcase", classname=f"fuzzspec.{target.target}", name=name)
        if tag:
            SubElement(case, tag, message=printable(message)).text = printable(body, keep="\n")

    if target.unavailable:
        test("start", "skipped", target.unavailable)
    for row in report.coverage:
        if row.target == target.target and not text.findings_in(report, row, "new"):
            test(row.op, "" if row.cases else "skipped", "; ".join(text.gaps_of(row)))
    for finding in report.findings:
        if finding.target == target.target:
            tag = {"new": "failure", "fixed": ""}.get(finding.status, "skipped")
            message = f"{finding.status}: {finding.reason or text.title(finding)}"
            test(f"{finding.op} {finding.id}", tag, message, text.finding_text(finding))
    return suite
