"""The call of an op that anyone would try first: small dense matrices, and no options."""

from dataclasses import replace as narrowed

from msgspec.structs import replace

from fuzzspec.model.case import Case, Recipe
from fuzzspec.model.dtypes import KIND
from fuzzspec.ops import OPS
from fuzzspec.ops.parts.domains import Domain
from fuzzspec.program.calls import calls_of, stated_shapes
from fuzzspec.program.scope import Scope
from fuzzspec.strategies.programs import programs
from fuzzspec.strategies.seeded import seeded

CANDIDATES = 40
LENGTHS = (2, 3, 4)


def plain_calls(op: str, dtype: str, scope: Scope) -> list[Case]:
    """Single forward calls within `scope`, plainest first, and the same for every seed."""
    plain = narrowed(
        scope,
        dtypes=(dtype,),
        phases=("forward",),
        strides=(),
        permuted=False,
        spellings={},
        writes=False,
        max_steps=1,
        refusals=False,
    )
    draw, strategy = seeded(op), programs(op, plain)
    candidates = [draw(strategy) for _ in range(CANDIDATES)]
    return [_filled(program) for program in sorted(candidates, key=_oddness)]


def _oddness(case: Case) -> tuple[int, ...]:
    step, shapes = case.steps[0], [operand.shape for operand in case.inputs]
    stated = list(stated_shapes(step).values())
    return (
        case.repeats_a_value() or any(shape in shapes for shape in stated),
        len(step.args) - len(step.names),
        abs(len(step.args) - 2),
        len(step.options.keys() - set(OPS[step.op].required)),
        sum(abs(len(shape) - 2) for shape in [*shapes, *stated]),
        abs(len(calls_of(case)[0].shape) - 2),
        sum(shape.count(1) + len(shape) - len(set(shape)) for shape in shapes),
    )


def _filled(program: Case) -> Case:
    domains = dict(zip(program.steps[0].args, OPS[program.op].operands, strict=False))
    inputs = [
        replace(
            x,
            values=Recipe("distinct", 11 * at),
            within=x.within or _usual(domains.get(name), x.dtype),
        )
        for at, (name, x) in enumerate(program.named_inputs().items())
    ]
    sizes = [LENGTHS[at % len(LENGTHS)] for at in range(len(program.sizes))]
    if OPS[program.op].family == "own":  # It comes with lengths that its reference takes.
        sizes = list(program.sizes)
    return replace(program, inputs=tuple(inputs), sizes=tuple(sizes))


def _usual(domain: Domain | None, dtype: str) -> tuple[float, float] | None:
    return domain.usual if domain and KIND[dtype] == "f" else None
