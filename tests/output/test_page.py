"""The page, in a real browser."""

import html
import json
import os
import re
import shutil

import pytest
from helpers import OFF_BY_ONE, Project

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
RAISING = """
def dot(a, b):
    raise ValueError("</script><b id='hacked'> is text")
"""
SCRIPT = """<script>(async () => {
    const all = (selector) => [...document.querySelectorAll(selector)];
    const visible = () => all(".finding").filter((x) => x.checkVisibility())
        .map((x) => `${x.dataset.op} ${x.dataset.target.slice(7)}`);
    const seen = {ranking: visible(), open: all(".finding[open]").length};
    const choose = async (name, value) => {
        document.querySelector("[type=reset]").click();
        await new Promise((done) => setTimeout(done));
        const select = document.querySelector(`select[name=${name}]`);
        select.value = value;
        select.dispatchEvent(new Event("change", {bubbles: true}));
        seen[name] = visible();
    };
    document.querySelector(".repro button").click();
    seen.copied = getSelection().toString().includes("import kernels as xp");
    seen.text = document.body.innerText.includes("<" + "/script><b id='hacked'>");
    seen.hacked = all("#hacked").length;
    seen.wrong = all(".finding[open] .map .wrong").length;
    await choose("target", "module:others");
    await choose("op", "dot");
    await choose("severity", "1");
    await choose("status", "known");
    seen.count = document.querySelector("output").value;
    all(".heat a").at(-1).click();
    seen.clicked = visible();
    const paint = (cell) => getComputedStyle(cell).background;
    seen.cells = all(".heat td[title]").length;
    seen.paints = new Set(all(".heat td[title]").map(paint)).size;
    seen.overflow = document.documentElement.scrollWidth > innerWidth;
    document.body.dataset.seen = JSON.stringify(seen);
})()</script>"""


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("page"))
    project.kernels(OFF_BY_ONE + RAISING)
    project.write("others.py", "from kernels import sum")
    project.fuzzspec(
        "run --target module:others --op sum --dtype int32 --max-examples 200 --seed 1"
    )
    project.fuzzspec("accept --all --reason later")
    project.fuzz("sum", "--op dot --target module:others")
    return project, (project.path / "reports/latest/report.html").read_text()


@pytest.fixture(scope="module")
def seen(page):
    project, text = page
    path = project.write("page.html", text.replace("</body>", SCRIPT + "</body>"))
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom"
    flags += " --disable-background-networking --disable-component-update"
    flags += " --virtual-time-budget=5000 --window-size=600,900"
    flags += " --no-sandbox" * (os.geteuid() == 0)
    profile = f"--user-data-dir={project.path / 'profile'}"
    dom = project.call("chromium", *flags.split(), profile, path.as_uri()).stdout
    return json.loads(html.unescape(re.search(r'data-seen="(.*?)"', dom)[1]))


def test_it_needs_nothing_else(page):
    assert not re.search(r"(src|href)=\"(?!#|data:)", page[1])


def test_it_leads_with_the_worst_new_finding(seen):
    assert seen["ranking"] == ["sum kernels", "dot kernels", "sum others"]
    assert (seen["open"], seen["wrong"], seen["copied"]) == (1, 1, True)


def test_each_filter(seen):
    assert seen["target"] == seen["status"] == ["sum others"]
    assert seen["op"] == ["dot kernels"]
    assert seen["severity"] == ["sum kernels", "sum others"]
    assert seen["count"] == "1 of 3 findings"


def test_the_picture_of_coverage_leads_to_the_findings(seen):
    assert (seen["cells"], seen["paints"], seen["overflow"]) == (4, 2, False)
    assert seen["clicked"] == ["sum kernels"]


def test_a_frameworks_text_stays_text(seen):
    assert (seen["text"], seen["hacked"]) == (True, 0)
