"""The table of ops, phases and backends, generated from the declarations."""

from msgspec.structs import replace

from fuzzspec.errors import Unchecked
from fuzzspec.execution.prepared import PreparedProgram
from fuzzspec.model.case import PHASES, Case
from fuzzspec.model.dtypes import KIND
from fuzzspec.ops import OPS
from fuzzspec.program.scope import Scope
from fuzzspec.strategies.programs import programs
from fuzzspec.strategies.seeded import seeded
from fuzzspec.targets.base import Target
from fuzzspec.targets.limits import Limit
from fuzzspec.targets.registry import target_for
from fuzzspec.targets.spec import parse_spec

TARGETS = (
    *("torch", "torch:compile", "pytensor", "mxnet@1.9.1", "mxnet:hybrid@1.9.1"),
    *("mxnet@2.0.0b1", "mxnet:hybrid@2.0.0b1", "jax", "module:NAME"),
)
WITH_FURTHER_LIMITS = ("pytensor:jax", "torch:triton", "torch:gpu")
PLAIN_DTYPES = ("float32", "int32", "complex64")
SAMPLES = 40


def support_markdown() -> str:
    targets = [target_for(parse_spec(name)) for name in TARGETS]
    rows = [["Op", *(f"`{name}`" for name in TARGETS)]]
    for op in OPS:
        samples = _samples(op)
        rows.append([op, *(_phases(target, samples) for target in targets)])
    blocks = [
        "# Ops, phases and backends",
        "`fuzzspec support` writes this page from the declarations. F is the forward phase, B the\n"
        "backward phase, and A the backward phase added to an existing gradient. Every PyTensor\n"
        "linker has the `pytensor` column, and a `:gpu` target has the column of its CPU twin.\n"
        "`torch:triton` has that of `torch:compile`, without bfloat16 and complex numbers.\n"
        "An op with no operand, such as `full`, also feeds other steps in each of their phases.",
        _table(rows),
        "## Declared limits",
        "A limit excuses one thing that one step does, as [the oracle](oracle.md#declared-limits)\n"
        "describes. The report counts such a case as not checked, with the reason. Each limit is\n"
        "listed under the first target that has it. What is marked as observed rests on the\n"
        "framework's error alone, and on no documentation or source.",
    ]
    said: set[str] = set()
    for target in [*targets, *map(target_for, map(parse_spec, WITH_FURTHER_LIMITS))]:
        limits = [limit for limit in target.limits if limit.reason not in said]
        said.update(limit.reason for limit in limits)
        if limits:
            heads = ["Limit", "Ops", "Excuses", "Rests on"]
            blocks += [f"### {target.spec.text}", _table([heads, *map(_limit_row, limits)])]
    return "\n\n".join(blocks) + "\n"


def _samples(op: str) -> list[Case]:
    """Plain calls, in each kind of dtype that the op takes."""
    draw = seeded(op)
    scopes = (
        Scope((dtype,), phases=("forward",), strides=(), permuted=False, max_steps=1)
        for dtype in PLAIN_DTYPES
        if KIND[dtype] in OPS[op].kinds
    )
    return [draw(programs(op, scope)) for scope in scopes for _ in range(SAMPLES)]


def _table(rows: list[list[str]]) -> str:
    heads, *body = rows
    return "\n".join(f"| {' | '.join(row)} |" for row in [heads, ["---"] * len(heads), *body])


def _limit_row(limit: Limit) -> list[str]:
    effects = {
        "The call is not made": limit.forbids,
        "Its error": limit.message,
        "An answer where NumPy refuses": limit.accepts,
        f"The dtype {' or '.join(limit.gives or ())}": limit.gives,
    }
    effect = ". ".join(text for text, applies in effects.items() if applies)
    return [limit.reason, ", ".join(limit.ops) or "all", effect, limit.source]


def _phases(target: Target, samples: list[Case]) -> str:
    """The phases in which the target can express some call of the op."""
    found = (x for x in PHASES if any(_expresses(target, replace(y, phase=x)) for y in samples))
    return " ".join(phase[0].upper() for phase in found) or "-"


def _expresses(target: Target, program: Case) -> bool:
    try:
        PreparedProgram(program, target)
    except Unchecked:
        return False
    return True
