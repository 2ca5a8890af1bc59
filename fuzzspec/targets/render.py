"""A case as Python source in a target's idiom. The worker runs it, and the repro holds it."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from fuzzspec.model.arrays import axis_order, overlap_index, view_index
from fuzzspec.model.calls import Call
from fuzzspec.model.case import STEP_NAMES, Case, Input, Layout, Shape, size_names
from fuzzspec.model.ops import OPS
from fuzzspec.targets.base import Body, Spelling, Target, function_source, slice_source


class Source(NamedTuple):
    graph: str  # Builds the compiled function, if there is one.
    run: str  # Defines `run`, which takes the buffers, the cotangents and then the sizes.
    loads: tuple[str, ...]  # For each array that `run` takes, a template in {array}.
    read: str  # A template in {tensor}.
    arrays: tuple[str, ...]
    sizes: tuple[str, ...]


def render(case: Case, calls: Sequence[Call], target: Target) -> Source:
    body = _body(case, calls, target)
    inputs = case.named_inputs()
    owners = {name: operand for name, operand in inputs.items() if not operand.overlaps}
    # Overlapping views come first, while the name of their owner still means the whole buffer.
    views = [
        f"{name} = {view}"
        for name in sorted(inputs, key=lambda name: name in owners)
        if (view := _view(name, inputs, case, target)) != name
    ]
    stretched = [x.shape for x in case.inputs if "zero" in x.layout.strides]
    sizes = tuple(dict.fromkeys([*body.sizes, *_sizes_in(stretched, case)]))
    arrays = (*owners, *body.cotangents)
    dtypes = [x.dtype for x in owners.values()] + [dtype for dtype, _ in body.result_types]
    return Source(
        target.graph(body),
        function_source("run", arrays + sizes, views + target.invocation(body)),
        tuple(map(target.loader, dtypes[: len(arrays)])),
        target.reader({*dtypes, *(call.dtype for call in calls)}),
        arrays,
        sizes,
    )


def _body(case: Case, calls: Sequence[Call], target: Target) -> Body:
    uses = Counter(arg for step in case.steps for arg in step.args)
    outputs = ["mean", "var"] if case.op == "moments" else ["out"]
    lines: list[str] = []
    inlined: dict[object, str] = {}
    for name, call in zip(STEP_NAMES, calls, strict=False):
        result = ", ".join(outputs) if call is calls[-1] else name
        options = {
            option: _shape_source(value, case)
            if option == "shape"
            else target.option_source(option, value)
            for option, value in target.options_of(call).items()
        }
        args = [inlined.get(arg, str(arg)) for arg in call.step.args]
        *before, expression = target.spell(Spelling(call, args, options, result)).split("\n")
        lines += before
        # A view that is written in place is a temporary, which the framework must keep alive.
        temporary = OPS[call.step.op].family == "view" and uses[name] == 1
        if temporary and case.op != "moments" and len(expression) < 60:
            inlined[name] = expression
        elif expression != result:
            lines.append(f"{result} = {expression}")
    last = calls[-1].result
    return Body(
        inputs=list(case.named_inputs()),
        sizes=_sizes_in([step.shape or () for step in case.steps], case),
        lines=lines,
        outputs=outputs,
        cotangents=[] if case.phase == "forward" else [f"d_{name}" for name in outputs],
        phase=case.phase,
        types=[(x.dtype, _static_shape(x.shape, case)) for x in case.inputs],
        result_types=[(last.dtype, _static_shape(last.shape, case))] * len(outputs),
    )


def _view(name: str, inputs: dict[str, Input], case: Case, target: Target) -> str:
    operand = inputs[name]
    if operand.overlaps:
        layout = inputs[operand.overlaps].layout
        return _indexed(operand.overlaps, layout, overlap_index(layout), target)
    view = _indexed(name, operand.layout, view_index(operand.layout), target)
    if "zero" in operand.layout.strides:
        return target.broadcast_view(view, _shape_source(operand.shape, case))
    return view


def _indexed(buffer: str, layout: Layout, index: tuple[slice, ...], target: Target) -> str:
    view = target.transposed_view(buffer, axis_order(layout)) if layout.order else buffer
    parts = [slice_source(part) for part in index]
    while parts and parts[-1] == ":":
        parts.pop()
    return f"{view}[{', '.join(parts)}]" if parts else view


def _shape_source(shape: Shape, case: Case) -> str:
    lengths = [str(n).replace("*", " * ") for n in (case.concrete(shape) if case.static else shape)]
    return f"({', '.join(lengths)}{',' * (len(lengths) == 1)})"


def _static_shape(shape: Shape, case: Case) -> tuple[int | None, ...]:
    if case.static:
        return case.concrete(shape)
    return tuple(length if isinstance(length, int) else None for length in shape)


def _sizes_in(shapes: Sequence[Shape], case: Case) -> list[str]:
    names = [] if case.static else [name for shape in shapes for name in size_names(shape)]
    return list(dict.fromkeys(names))
