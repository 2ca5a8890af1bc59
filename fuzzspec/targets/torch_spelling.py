"""How torch writes each op."""

from typing import Any

from fuzzspec.model.dtypes import KIND
from fuzzspec.ops import OPS, SCANS
from fuzzspec.ops.parts.call import Call
from fuzzspec.ops.parts.index import ARRAYS, array_count
from fuzzspec.targets.base import Target
from fuzzspec.targets.spelling import COMPARISONS, EVERY_OPERATOR, Function, Spelling

FUNCTIONS = {
    "tensordot": Function("tensordot", axes="dims"),
    "vecdot": Function("linalg.vecdot"),
    "cross": Function("linalg.cross"),
    "max": Function("amax"),
    "min": Function("amin"),
    "moments": Function("var_mean"),
    "power": Function("pow"),
    "equal": Function("eq"),
    "invert": Function("bitwise_not"),
    "left_shift": Function("bitwise_left_shift"),
    "right_shift": Function("bitwise_right_shift"),
    "flip": Function("flip", axis="dims"),
    "expand_dims": Function("unsqueeze"),
    "concatenate": Function("cat"),
    "roll": Function("roll", shift="shifts", axis="dims"),
    "repeat": Function("repeat_interleave"),
    "tile": Function("tile", reps="dims"),
    "tril": Function("tril", k="diagonal"),
    "triu": Function("triu", k="diagonal"),
    "diagonal": Function("diagonal", axis1="dim1", axis2="dim2"),
    "copy": Function("clone"),
    "take_along_axis": Function("take_along_dim"),
    "full": Function("full", shape="size"),
    "arange": Function("arange", stop="end"),
    "linspace": Function("linspace", stop="end", num="steps"),
    "eye": Function("eye", N="n", M="m"),
}
PAD_MODES = {"edge": "replicate", "reflect": "reflect", "wrap": "circular"}
_ELEMENTWISE = {name for name, op in OPS.items() if op.family == "elementwise"}
_WITHOUT_OUT = {"real", "imag", "conj", "astype", "isnan", "isinf", "isfinite"}
WITHOUT_IN_PLACE = {*_WITHOUT_OUT, "maximum", "minimum", "fmax", "fmin", "logaddexp", "signbit"}
METHODS = (_ELEMENTWISE - {"real", "imag", "astype", "where"}) | {
    *"""dot kron matmul inner outer sum prod mean var std max min argmax argmin cumsum
    cumprod all any count_nonzero nansum nanmean diff logsumexp softmax log_softmax
    flip squeeze expand_dims roll repeat tile tril triu diagonal copy take_along_axis
    argsort""".split()
}
OUTS = (_ELEMENTWISE - _WITHOUT_OUT) | {
    *"""matmul outer kron cross cumsum cumprod max min logsumexp concatenate stack tril
    triu take_along_axis""".split()
}
# The operands that have to be tensors, so that a Python number is made one.
_TENSORS = dict.fromkeys(
    """maximum minimum fmax fmin hypot arctan2 nextafter logaddexp gcd lcm""".split(), (0, 1)
) | dict.fromkeys(["copysign", "fmod"], (0,))


class TorchSpelling(Target):
    device = ""
    function_names = FUNCTIONS
    keyword_names = {"axis": "dim", "keepdims": "keepdim", "ddof": "correction"}  # noqa: RUF012
    operators, methods, indexings, outs = EVERY_OPERATOR, METHODS, ("take",), OUTS
    broadcast_spellings = ("like",)

    def dtype_source(self, dtype: str) -> str:
        return f"torch.{dtype}"

    def options_of(self, call: Call) -> dict[str, Any]:
        options, name = super().options_of(call), call.op.name
        if "ddof" in call.op.options:
            options["ddof"] = call.step.ddof  # torch corrects by 1 unless told.
        if call.step.axis is None and name in ("flip", "logsumexp"):
            options = {"axis": tuple(range(call.ranks[0])), **options}
        elif call.step.keepdims and call.step.axis is None:
            options = {"axis": None, **options}
        if name == "flip" and isinstance(options["axis"], int):
            options["axis"] = (options["axis"],)
        if isinstance(call.step.axes, tuple) and name == "tensordot":
            options["axes"] = tuple([s] if isinstance(s, int) else list(s) for s in call.step.axes)
        return options

    def method_call(self, name: str, arguments: list[str], step: Spelling) -> str:
        op = step.call.op
        in_place = op.family == "elementwise" or op.name in (*SCANS, "tril", "triu")
        if step.overwrites and in_place and op.name not in WITHOUT_IN_PLACE:
            return f"{super().method_call(f'{name}_', arguments, step)}\n{arguments[0]}"
        return super().method_call(name, arguments, step)

    def tensor_of(self, number: str, dtype: str) -> str:
        return f"torch.tensor({number}, dtype=torch.{dtype}{self._on_device()})"

    def _on_device(self) -> str:
        return f', device="{self.device}"' if self.device else ""

    def spell_elementwise(self, step: Spelling) -> str:
        name, call = step.call.op.name, step.call
        if name in COMPARISONS and step.is_number(0):
            return step.with_operator()
        if name == "sign" and KIND[call.dtype] == "c":
            return self.function_call("sgn", step)
        places: tuple[int, ...] = _TENSORS.get(name, ())
        if name == "clip" and not all(map(step.is_number, range(1, len(step.args)))):
            places = (1, 2)  # Its bounds are all numbers or all tensors.
        elif call.step.via == "out" and name != "clip":
            places = (0, 1, 2) if name == "where" else (0, *places)
        for at in set(places) & set(range(len(step.args))):
            if step.is_number(at):
                step.args[at] = self.tensor_of(step.args[at], call.dtype)
        return self.function_call(name, step)

    def spell_astype(self, step: Spelling) -> str:
        return f"{step.args[0]}.to({step.options['dtype']})"

    def spell_reduction(self, step: Spelling) -> str:
        if step.call.op.name in SCANS and step.call.step.axis is None:
            step.args, step.options = [f"{step.args[0]}.flatten()"], {"axis": "0", **step.options}
        return self.function_call(step.call.op.name, step)

    def spell_all(self, step: Spelling) -> str:
        """For uint8 it gives uint8, as documented, and later steps would compute with that."""
        return self.spell_reduction(step) + ".bool()" * ("uint8" in step.call.dtypes)

    spell_any = spell_all

    def spell_moments(self, step: Spelling) -> str:
        mean, var = step.result.split(", ")
        return f"{var}, {mean} = {self.spell_reduction(step)}\n{step.result}"

    def spell_trace(self, step: Spelling) -> str:
        """torch.trace takes only a matrix, and no offset."""
        if step.options or step.call.ranks != (2,):
            return self.function_call("diagonal", step) + ".sum(-1)"
        return self.function_call("trace", step)

    def spell_median(self, step: Spelling) -> str:
        return self.function_call("median", step) + ".values" * ("axis" in step.options)

    def spell_sort(self, step: Spelling) -> str:
        return self.function_call("sort", step) + ".values"

    def spell_nonzero(self, step: Spelling) -> str:
        return self.function_call("nonzero", step) + ".T"

    def spell_broadcast(self, step: Spelling) -> str:
        if step.call.step.via == "like":
            return f"torch.broadcast_to({step.args[0]}, {step.options['shape']})"
        return self.broadcast_view(step.args[0], step.options["shape"])

    def spell_reshape(self, step: Spelling) -> str:
        return f"{step.args[0]}.reshape({step.options['shape']})"

    def spell_transpose(self, step: Spelling) -> str:
        order = step.call.step.axes or tuple(range(step.call.ranks[0]))[::-1]
        return f"{step.args[0]}.permute({order})"

    def spell_pad(self, step: Spelling) -> str:
        options, (x,) = step.call.options, step.args
        pairs = list(options["pad_width"])
        while pairs[1:] and pairs[0] == (0, 0):
            pairs.pop(0)
        widths = tuple(width for pair in reversed(pairs) for width in pair)
        if options["mode"] == "constant":
            value = step.keywords("pad_width", constant_values="value")
            return f"torch.nn.functional.pad({x}, {widths}{value})"
        # The other modes want one or two axes before the padded ones.
        wrap, unwrap = ("[None]", "[0]") if len(pairs) == step.call.ranks[0] else ("", "")
        return (
            f'torch.nn.functional.pad({x}{wrap}, {widths}, "{PAD_MODES[options["mode"]]}"){unwrap}'
        )

    def spell_take(self, step: Spelling) -> str:
        if step.args[1:] and step.call.step.axis is None:
            return f"torch.take({', '.join(step.args)})"
        return self.spell_getitem(step)

    def write(self, tensor: str, step: Spelling) -> str:
        if step.call.op.name != "add_at" or not array_count(step.call.step.index):
            return f"{tensor}[{step.index()}] {'=' if step.call.op.exact else '+='} {step.args[1]}"
        items, arrays = step.call.step.index.split(","), iter(step.args[2:])
        value = self.tensor_of(step.args[1], step.call.dtype) if step.is_number(1) else step.args[1]
        if any(item not in (":", *ARRAYS) for item in items):
            tensor += f"[{', '.join(':' if item in ARRAYS else item for item in items)}]"
        indices = ", ".join(next(arrays) if item in ARRAYS else "None" for item in items)
        if "None" in indices:  # The method takes no gap between its indices.
            return f"torch.ops.aten.index_put_({tensor}, [{indices}], {value}, True)"
        return f"{tensor}.index_put_([{indices}], {value}, accumulate=True)"

    def spell_constant(self, step: Spelling) -> str:
        return f"{self.function_call(step.call.op.name, step)[:-1]}{self._on_device()})"

    def copy(self, tensor: str) -> str:
        return f"{tensor}.clone()"

    def transposed_view(self, tensor: str, order: tuple[int, ...]) -> str:
        return f"{tensor}.T" if order == (1, 0) else f"{tensor}.permute{order}"

    def broadcast_view(self, tensor: str, shape: str) -> str:
        return f"{tensor}.expand({shape})"
