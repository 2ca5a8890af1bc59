"""A mistake in a plugin's Target is named as that, and never reported as a finding."""

import pytest

RUN = "run --target mine --op sum --op dot --seed 1 --max-examples 300 --jobs 1"


def plugin(project, body):
    project.write("site/plugin-1.dist-info/METADATA", "Name: plugin\nVersion: 1\n")
    project.write("site/plugin-1.dist-info/entry_points.txt", "[fuzzspec.targets]\nmine = own:Mine")
    start = "import fuzzspec\nclass Mine(fuzzspec.Target):\n    dtypes = ('int64',)\n    "
    project.write("site/own.py", start + body)
    project.env["PYTHONPATH"] = str(project.path / "site")


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("def spell_sum(self, step): return f'np.summ({step.args[0]})'", "spell_sum writes"),
        ("def spell_sum(self, step): return f'{step.args[0]}.summ()'", "spell_sum writes"),
        ("def spell_sum(self, step): return f'nq.sum({step.args[0]})'", "NameError"),
        ("def spell_sum(self, step): return f'np.sum({step.args[0]}'", "SyntaxError"),
        ("def spell_sum(self, step): return f'np.sum({step.args[0]}, axs=0)'", "'axs'"),
        ("def spell_sum(self, step): return 'np.sum()'", "missing 1 required"),
        ("def spell_sum(self, step): return step.arg[0]", "spell_sum, at line 4"),
        ("def spell_sum(self, step): pass", "Mine.spell_sum returns None"),
        ("def has_op(self, op): return opp", "has_op, at line 4"),
        ("load = 'np.asaray({array})'", "its load or its read"),
        ("read = 'np.asarray({tensr})'", "its load or its read"),
        ("module = 'xp'; imports = 'import math as xp; xp.sum = xp.sqrt'; spell_smu = 0", "smu"),
        ("def spell_reshape(self, step): return 'np.reshap()'", "has no attribute 'reshap'"),
        ("def broken(:", "Cannot load the target mine"),
    ],
)
def test_a_mistake(project, body, words):
    plugin(project, body)
    done = project.fuzzspec(RUN)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert words in done.stderr
    assert not list(project.path.rglob("repros/*.py"))


def test_the_frameworks_own_error_is_still_a_finding(project):
    project.kernels("def sum(a, **options):\n    return a.summ()")
    plugin(
        project,
        "imports = 'import sys; sys.path.append(\".\"); import kernels'\n"
        "    def spell_sum(self, step): return f'kernels.sum({step.args[0]}{step.keywords()})'",
    )
    assert project.fuzzspec(RUN).returncode == 1
    assert "AttributeError" in project.findings()[0]["message"]


def test_a_function_that_the_release_lacks_is_a_gap(project):
    project.write("site/old.py", "from numpy import dot")
    plugin(project, "module, imports = 'old', 'import old'")
    done = project.fuzzspec(RUN)
    assert (done.returncode, project.report()["findings"]) == (0, [])
    assert "it cannot run sum" in project.report()["targets"][0]["gaps"]
