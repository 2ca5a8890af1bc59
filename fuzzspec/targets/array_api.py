"""`array-api:NAME`: a namespace of the array API standard, on its own arrays."""

from typing import Any

from fuzzspec.errors import UsageError
from fuzzspec.model.dtypes import DTYPES, HALVES
from fuzzspec.model.wiring import normal_axes
from fuzzspec.ops import ARRAY_API_NAMES
from fuzzspec.ops.parts.call import Call
from fuzzspec.targets.array_api_libraries import LIBRARIES, Library
from fuzzspec.targets.array_api_standard import KINDS, UNSPECIFIED
from fuzzspec.targets.base import Target
from fuzzspec.targets.module import importing, probe_for
from fuzzspec.targets.spec import TargetSpec
from fuzzspec.targets.spelling import EVERY_OPERATOR, Function, Spelling

NAMES = {op: name for name, op in ARRAY_API_NAMES.items()} | {
    **{op: f"linalg.{op}" for op in ("outer", "cross", "trace", "diagonal")},
    "norm": "linalg.vector_norm",
    "moments": "var",
    "copy": "asarray",
    "getitem": "asarray",
}
# The standard takes these by position.
POSITIONAL = "shape axes reps repeats source destination shift fill_value start stop n m".split()


class ArrayAPITarget(Target):
    """A subclass sets `namespace`, and whatever its library does in a way of its own."""

    namespace = ""
    module = "xp"
    dtypes: tuple[str, ...] = tuple(dtype for dtype in DTYPES if dtype not in HALVES)
    strides, permuted = (), False  # The standard has no strides.
    more_ops, numbers_first = KINDS, True
    imitates_numpy, must_refuse = True, False
    function_names = {op: Function(name) for op, name in NAMES.items()}  # noqa: RUF012
    keyword_names = {"ddof": "correction"}  # noqa: RUF012
    operators = EVERY_OPERATOR
    load = "xp.asarray({array})"
    read = "np.from_dlpack({tensor})"
    environment = {"JAX_ENABLE_X64": "1"}  # noqa: RUF012

    def __init__(self, spec: TargetSpec) -> None:
        super().__init__(spec)
        name = self.namespace = self.namespace or spec.backend
        if spec.version and not self.package:
            raise UsageError(f"{spec.text!r}: a namespace takes no version. Use --python instead.")
        library = LIBRARIES.get(name, Library())
        imports = library.imports or importing(name, spec, "array-api:array_api_strict")
        self.imports = f"{imports}\n{self.imports}".strip()
        self.preload = self.preload or library.preload
        for template in ("load", "read"):
            if getattr(self, template) == getattr(ArrayAPITarget, template):
                setattr(self, template, getattr(library, template) or getattr(self, template))
        self.recipes = self.recipes or library.recipes
        self.compiler_frames = self.compiler_frames or library.compiler_frames
        self.limits = (*UNSPECIFIED, *library.limits, *self.limits)
        needs = {op: [NAMES.get(op, op)] for op in KINDS}
        self.probe = f"{probe_for(needs, name.partition('.')[0])}\n{self.probe}"

    @property
    def framework(self) -> str:
        return self.namespace.lower()

    def siblings(self) -> list[str]:
        return []

    def has_op(self, op: str) -> bool:
        return op in KINDS and super().has_op(op)

    def dtype_source(self, dtype: str) -> str:
        return f"xp.{dtype}"

    def options_of(self, call: Call) -> dict[str, Any]:
        options, name = super().options_of(call), call.op.name
        if name == "transpose":
            rank, axes = call.ranks[0], call.step.axes
            options["axes"] = normal_axes(axes, rank)[:: -1 if axes is None else 1]
        elif name == "tensordot" and isinstance(call.step.axes, tuple):
            options["axes"] = tuple((x,) if isinstance(x, int) else x for x in call.step.axes)
        elif name in ("trace", "diagonal"):
            return {key: x for key, x in options.items() if key == "offset"}
        return options

    def function_call(self, name: str, step: Spelling, *leave_out: str, **renamed: str) -> str:
        call, options = step.call, step.options
        for at in filter(step.is_number, range(len(step.args))):
            # Before the standard of 2024, only operators took Python numbers.
            step.args[at] = f"xp.asarray({step.args[at]}, dtype=xp.{min(call.dtypes)})"
        moved = [key for key in options if key in POSITIONAL and name not in ("tensordot", "diff")]
        args, step.args = step.args, [*step.args, *map(options.__getitem__, moved)]
        source = super().function_call(name, step, *moved, *leave_out, **renamed)
        step.args = args
        return source

    def spell_getitem(self, step: Spelling) -> str:
        whole = "..." in step.index() or step.args[1:]
        return f"{step.args[0]}[{step.index()}{'' if whole else ', ...'}]"

    def spell_norm(self, step: Spelling) -> str:
        axis, call = step.call.step.axis, step.call
        if len(normal_axes(axis, call.ranks[0])) == 2 and "ord" in step.options:
            return self.function_call("linalg.matrix_norm", step, "axis")
        return self.function_call("norm", step)

    def spell_copy(self, step: Spelling) -> str:
        if step.call.op.name != "copy":  # The family has the op's name.
            return self.function_call(step.call.op.name, step)
        return f"xp.asarray({step.args[0]}, copy=True)"

    def spell_nonzero(self, step: Spelling) -> str:
        return f"xp.stack({self.function_call('nonzero', step)})"

    def spell_unique(self, step: Spelling) -> str:
        return f"xp.sort({self.function_call('unique', step)})"  # Its order is left open.
