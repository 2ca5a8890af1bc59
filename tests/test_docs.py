"""The examples in the docs run as they are written."""

import re

import pytest
from helpers import ROOT, python_blocks

from fuzzspec.output.support import support_markdown
from fuzzspec.store.cases import parse_case
from fuzzspec.store.known import load_known
from fuzzspec.store.settings import load_settings


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def commands(page):
    return [line for block in blocks(page, "sh") for line in block.splitlines()]


def test_the_support_table_is_the_generated_one():
    assert (ROOT / "docs/support.md").read_text() == support_markdown()


def test_the_support_table_gives_each_op_to_some_target():
    rows = re.findall(r"^\| (\w+) \|(?: - \|)+$", (ROOT / "docs/support.md").read_text(), re.M)
    assert rows == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", ROOT / "reports/README.md", *(ROOT / "docs").glob("*.md")]:
        for link, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text()):
            path = page.parent / (link or page.name)
            assert path.exists(), f"{page.name}: {link}"
            assert not anchor or anchor in anchors(path), f"{page.name}: {link}#{anchor}"


def test_the_stored_forms_load(project):
    assert parse_case(blocks("docs/formats.md", "json")[0]).op == "sum"
    project.write("pyproject.toml", blocks("docs/usage.md", "toml")[0])
    assert all(spec.python for spec in load_settings(project.path).specs())


def test_the_list_of_bugs_agrees_with_its_repros_and_its_counts():
    page = (ROOT / "reports/README.md").read_text()
    rows = re.findall(r"^\| (\d) \|.*\((repros/\w+\.py)\)", page, re.MULTILINE)
    severities, repros = map(list, zip(*rows, strict=True))
    assert severities == sorted(severities)
    assert sorted(repros) == sorted(f"repros/{x.name}" for x in ROOT.glob("reports/repros/*.py"))
    on_a_gpu = sorted(re.findall(r"\(gpu/(\w+\.py)\)", page))
    assert on_a_gpu == sorted(x.name for x in ROOT.glob("reports/gpu/*.py"))
    assert {x.reason.split()[-1] for x in load_known(ROOT / "reports/known.toml")} <= set(repros)
    for text in page, (ROOT / "README.md").read_text():
        assert f"{len(rows)} bugs" in text


def test_the_pytest_page(project):
    for at, block in enumerate(python_blocks("docs/pytest.md")):
        project.write(f"test_{at}.py", block)
    (command,) = commands("docs/pytest.md")
    done = project.call("bash", "-c", f"{command} --fuzzspec-seed 1")
    assert " 5 passed" in done.stdout, done.stdout


def test_the_kernels_of_the_readme_and_their_page(project):
    test, ops = python_blocks("docs/kernels.md")
    for name, text in ("page", test), ("readme", *python_blocks("README.md")):
        seeded = text.replace('"torch")', '"torch", seed=1, max_examples=200)')
        project.write(f"test_{name}.py", seeded)
    project.write("my_ops.py", ops)
    assert " 2 passed" in project.python("-m", "pytest").stdout
    (command,) = commands("docs/kernels.md")
    done = project.call("bash", "-c", f"{command} --seed 1 --max-examples 200 --jobs 1")
    assert done.returncode == 0, done.stdout


def test_the_readme_and_the_pages_on_ci_and_repros(project):
    """One story, in the order of the pages, on the first bug that a newcomer sees."""
    settings = 'op = "kron"\nseed = 1\nmax-examples = 300\njobs = 1'
    project.write("pyproject.toml", "[tool.fuzzspec]\n" + settings)
    project.env["BUILD_NUMBER"] = "7"

    def status(command):
        return project.call("bash", "-c", command).returncode

    (first,) = [line for line in commands("README.md") if line.startswith("fuzzspec run")]
    assert status(first) == 1
    (finding,) = project.findings()
    assert project.repro_status(finding) == 1
    repros = [line.replace("FINDING", finding["id"]) for line in commands("docs/repros.md")]
    assert list(map(status, repros)) == [0, 0, 0, 0, 1]
    nightly, accept = commands("docs/ci.md")
    assert [status(accept.replace("FINDING", finding["id"])), status(nightly)] == [0, 0]


@pytest.mark.slow
def test_the_page_on_shrinking(project):
    project.write("case.json", blocks("docs/shrink.md", "json")[0])
    project.write("report.py", python_blocks("docs/shrink.md")[0])
    for command in commands("docs/shrink.md"):
        assert project.call("bash", "-c", command).returncode == 1


def test_a_third_party_target(project):
    project.write("site/fuzzspec_dask.py", python_blocks("docs/libraries.md")[0])
    name, _, value = blocks("docs/libraries.md", "toml")[0].splitlines()[1].replace('"', "").split()
    project.write("site/plugin-1.dist-info/METADATA", "Name: plugin\nVersion: 1\n")
    project.write(
        "site/plugin-1.dist-info/entry_points.txt", f"[fuzzspec.targets]\n{name} = {value}"
    )
    project.env["PYTHONPATH"] = str(project.path / "site")
    done = project.fuzzspec("run --target dask --op dot --seed 1 --max-examples 60 --jobs 1")
    assert done.returncode == bool(project.findings()), done.stderr
    assert project.report()["cases"] > 50
    project.write("case.json", blocks("docs/formats.md", "json")[0])
    assert "da.sum(" in project.fuzzspec("repro case.json --target dask").stdout
