"""A case in one line, for people."""

from fuzzspec.model.case import COUNTING, Case, Input, Recipe, Step
from fuzzspec.model.editing import with_concrete_sizes, with_literals
from fuzzspec.model.ops import given_options

STRIDE_WORDS = {
    "offset": "offset",
    "step": "every other element",
    "reversed": "reversed",
    "zero": "zero stride",
}
PHASE_WORDS = {"backward": "gradient of ", "accumulate": "accumulated gradient of "}
VALUES_SHOWN = 8


def describe(case: Case) -> str:
    case = with_concrete_sizes(with_literals(case, VALUES_SHOWN))
    text: dict[object, str] = {}
    for name, step in case.named_steps().items():
        text[name] = _call(step, [text.get(arg, str(arg)) for arg in step.args])
    inputs = "; ".join(f"{name} = {_input(x)}" for name, x in case.named_inputs().items())
    line = PHASE_WORDS.get(case.phase, "") + text[name] + (f" with {inputs}" if inputs else "")
    if not case.static:
        line += "; dynamic shapes"
    return line + (f"; after {len(case.earlier)} earlier call(s)" if case.earlier else "")


def _call(step: Step, args: list[str]) -> str:
    options = [f"{name}={value!r}" for name, value in given_options(step).items()]
    return f"{step.op}({', '.join(args + options)})"


def _input(operand: Input) -> str:
    words = [f"{operand.dtype}{list(operand.shape)}"]
    if operand.overlaps:
        return f"{words[0]} overlapping {operand.overlaps}"
    if not isinstance(operand.values, Recipe):
        words += [f"({', '.join(map(str, operand.values))})"] * bool(operand.values)
    elif operand.values != COUNTING:
        specials = [f"{value} at {position}" for position, value in operand.values.specials]
        words.append(f"({', '.join([operand.values.name, *specials])})")
    if operand.layout.order:
        words.append("transposed" if len(operand.shape) == 2 else f"order {operand.layout.order}")
    words += [
        f"{STRIDE_WORDS[stride]} on axis {axis}"
        for axis, stride in enumerate(operand.layout.strides)
        if stride != "dense"
    ]
    return " ".join(words)
