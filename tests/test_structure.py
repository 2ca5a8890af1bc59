"""Imports run one way."""

import ast

import pytest
from helpers import ROOT

from fuzzspec.ops import OPS

LAYERS = [
    ["errors"],
    ["model"],
    ["ops"],
    ["program"],
    ["oracles", "targets", "worker"],
    ["strategies"],
    ["own"],
    ["execution"],
    ["identity"],
    ["repro"],
    ["triage"],
    ["search", "recording"],
    ["store"],
    ["output"],
    ["cli", "kernels", "pytest_items", "pytest_plugin", "__init__", "__main__"],
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}
EVERYDAY_WORDS = {"negative", "nonzero", "copy", "all", "any", "real", "full", "where", "outer"}
FRAMEWORKS = {"torch", "pytensor", "mxnet", "jax", "numba"}


def imports_in(part):
    package = ROOT / "fuzzspec"
    for path in [*(package / part).rglob("*.py"), *package.glob(f"{part}.py")]:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from ((path.name, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield path.name, [*node.module.split("."), node.names[0].name]


def test_every_part_has_a_layer():
    parts = {path.stem for path in (ROOT / "fuzzspec").iterdir()}
    assert parts - {"__pycache__", "py"} == set(LEVEL)


@pytest.mark.parametrize("part", LEVEL)
def test_a_part_imports_only_from_below_and_no_framework(part):
    for file, (top, *rest) in imports_in(part):
        assert top not in FRAMEWORKS, file
        if top == "fuzzspec" and rest[0] != part and part not in LAYERS[-1]:
            assert LEVEL[rest[0]] < LEVEL[part], f"{part}/{file} imports {rest[0]}"


@pytest.mark.parametrize("part", sorted(LEVEL.keys() - {"ops", "targets", "recording"}))
def test_only_declarations_and_what_spells_or_reads_calls_name_an_op(part):
    package = ROOT / "fuzzspec"
    for path in [*(package / part).rglob("*.py"), *package.glob(f"{part}.py")]:
        nodes = ast.walk(ast.parse(path.read_text()))
        texts = {node.value for node in nodes if isinstance(node, ast.Constant)}
        assert texts & OPS.keys() <= EVERYDAY_WORDS or path.stem == "fuzzspec_recorder", path


def test_the_worker_needs_nothing_of_fuzzspec():
    modules = {names[0] for file, names in imports_in("worker") if file.startswith("fuzzspec_")}
    assert "numpy" in modules
    assert "fuzzspec" not in modules
