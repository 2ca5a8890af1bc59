import ast
import os
import re
import shutil
from xml.etree import ElementTree

import pytest
from helpers import OFF_BY_ONE, Project
from markdown_it import MarkdownIt

NASTY = "coding: x </script><b id='hacked'>\"\"\" ''' ``` [/bold] ]]> & \x00\x1b[31m\r\ud800 done"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("nasty"))
    raising = f"""
def dot(a, b):
    print({NASTY[:-7]!r})
    raise ValueError({NASTY!r})
"""
    project.kernels(OFF_BY_ONE + raising)
    done = project.fuzz("sum", "--op dot")
    assert done.returncode == 1, done.stderr
    assert "</script>" in done.stdout
    assert "\x1b" not in done.stdout
    return project


def written(run, name):
    return (run.path / "reports/latest" / name).read_text()


def test_junit(run):
    root = ElementTree.fromstring(written(run, "junit.xml"))
    messages = [failure.get("message") for failure in root.iter("failure")]
    assert (root.get("failures"), len(messages)) == ("2", 2)
    assert any("</script><b id='hacked'>" in text and r"\x00\x1b" in text for text in messages)


def test_markdown(run):
    page = MarkdownIt("commonmark").enable("table").render(written(run, "summary.md"))
    assert "&lt;/script&gt;" in page
    assert not re.search(r"<b |</script>|\x1b", page)
    assert page.count('class="language-python"') == 2
    assert "<table>" in page


def test_repro(run):
    (finding,) = [finding for finding in run.findings() if finding["op"] == "dot"]
    script = written(run, finding["repro"])
    assert "</script>" in script
    assert "hacked" not in ast.unparse(ast.parse(script))
    assert "ValueError" in run.python(f"reports/latest/{finding['repro']}").stderr
    assert len(script.splitlines()) <= 30


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_page_in_a_browser(run, tmp_path):
    page = written(run, "report.html")
    assert not re.search(r"(src|href)=\"(?!#|data:)", page)
    probe = """<script>
        document.querySelector("button").click();
        document.body.dataset.seen = [
            document.querySelectorAll(".finding.new[open]").length,
            document.querySelectorAll("#hacked").length,
            document.querySelectorAll(".map .wrong").length,
            document.querySelectorAll("td.failed").length,
            document.body.innerText.includes("<" + "/script><b id='hacked'>"),
            getSelection().toString().includes("import kernels as xp"),
        ];</script>"""
    (tmp_path / "page.html").write_text(page.replace("</body>", probe + "</body>"))
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom"
    flags += " --disable-background-networking --disable-component-update"
    flags += " --no-sandbox" * (os.geteuid() == 0)
    profile = f"--user-data-dir={tmp_path / 'profile'}"
    dom = run.call("chromium", *flags.split(), profile, (tmp_path / "page.html").as_uri()).stdout
    assert 'data-seen="2,0,1,2,true,true"' in dom


def test_out_keeps_what_fuzzspec_did_not_write(red_project):
    (finding,) = red_project.findings()
    mine = [
        red_project.write(f"reports/latest/{name}", "mine") for name in ("a.txt", "repros/b.py")
    ]
    red_project.kernels("")
    assert red_project.fuzz().returncode == 0
    assert not (red_project.path / "reports/latest" / finding["repro"]).exists()
    mine.append(red_project.write("theirs/junit.xml", "mine"))
    assert red_project.fuzz(more="--out theirs").returncode == 2
    assert [path.read_text() for path in mine] == ["mine"] * 3
