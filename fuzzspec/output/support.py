"""The table of ops, phases and backends, generated from the declarations."""

from collections import Counter

from msgspec.structs import replace

from fuzzspec.errors import Unchecked
from fuzzspec.execution.prepared import PreparedProgram
from fuzzspec.model.case import PHASES
from fuzzspec.ops import OPS
from fuzzspec.program.scope import Scope
from fuzzspec.strategies.programs import programs
from fuzzspec.strategies.seeded import seeded
from fuzzspec.targets.base import Target
from fuzzspec.targets.registry import target_for
from fuzzspec.targets.spec import parse_spec

TARGETS = (
    *("torch", "torch:compile", "pytensor", "mxnet@1.9.1", "mxnet:hybrid@1.9.1"),
    *("mxnet@2.0.0b1", "mxnet:hybrid@2.0.0b1", "jax", "module:NAME"),
)
PLAIN = Scope(("float32",), phases=("forward",), strides=(), permuted=False, max_steps=1)
SAMPLES = 40


def support_markdown() -> str:
    targets = [target_for(parse_spec(name)) for name in TARGETS]
    rows = [["Op", *(f"`{name}`" for name in TARGETS)], ["---"] * (len(TARGETS) + 1)]
    rows += [[op, *(_phases(target, op) for target in targets)] for op in OPS]
    blocks = [
        "# Ops, phases and backends",
        "`fuzzspec support` writes this page from the declarations. F is the forward phase, B the\n"
        "backward phase, and A the backward phase added to an existing gradient. Every PyTensor\n"
        "linker has the `pytensor` column, and a `:gpu` target has the column of its CPU twin.\n"
        "On every target `full` also feeds other steps, in each of their phases.",
        "\n".join(f"| {' | '.join(row)} |" for row in rows),
        "## Declared limits",
        "A call under a limit is counted in the report as not checked, with the reason.",
    ]
    said: Counter[str] = Counter()
    for target in targets:
        reasons = [limit.reason for limit in target.limits if not said[limit.reason]]
        said.update(reasons)
        if reasons:
            lines = "\n".join(f"- {reason}" for reason in dict.fromkeys(reasons))
            blocks += [f"### {target.spec.text}", lines]
    return "\n\n".join(blocks) + "\n"


def _phases(target: Target, op: str) -> str:
    """The phases in which the target can express some call of the op."""
    draw, strategy, found = seeded(op), programs(op, PLAIN), set()
    for _ in range(SAMPLES):
        program = draw(strategy)
        for phase in PHASES:
            try:
                PreparedProgram(replace(program, phase=phase), target)
            except Unchecked:
                continue
            found.add(phase)
    return " ".join(phase[0].upper() for phase in PHASES if phase in found) or "-"
