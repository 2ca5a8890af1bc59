"""PyTensor, with each of its linkers and with rewrites and in-place optimisation on."""

from collections.abc import Mapping, Sequence

from fuzzspec.errors import UsageError
from fuzzspec.model.dtypes import INEXACT
from fuzzspec.ops import OPS, SCANS
from fuzzspec.ops.parts.call import Call
from fuzzspec.program.scope import Specialisation
from fuzzspec.targets.base import Target
from fuzzspec.targets.jax_limits import NO_BOOL_ADDED
from fuzzspec.targets.limits import Limit, has_dtype, sums_integers_alone
from fuzzspec.targets.spec import TargetSpec
from fuzzspec.targets.spelling import Body, Function, Spelling

MODES = {
    "py": 'pytensor.Mode(linker="py", optimizer="fast_run")',
    "c": 'pytensor.Mode(linker="cvm", optimizer="fast_run")',
    "numba": '"NUMBA"',
    "jax": '"JAX"',
}
JAX_SETUP = """import jax
{imports}
jax.config.update("jax_enable_x64", True)
jax.config.update("jax_default_matmul_precision", "highest")
jax.config.update("jax_default_device", jax.devices("{platform}")[{index}])"""
PROBE = """
version = pytensor.__version__
x = pt.vector("x")
linker = type(pytensor.function([x], x + 1).maker.linker).__name__
device = device + ", " + linker if "device" in dir() else linker
"""
C_PROBE = """
if not pytensor.config.cxx:
    raise RuntimeError("PyTensor finds no C++ compiler")
if not pytensor.config.blas__ldflags:
    gaps = ["PyTensor finds no BLAS to link, so the C linker's BLAS paths were not run"]
"""
C_AUDIT = """(lambda ops: ops and "ran in Python, not C: " + ", ".join(sorted(ops)))({
    type(node.op).__name__
    for node, thunk in zip(compute.vm.nodes, compute.vm.thunks) if not hasattr(thunk, "cthunk")
})"""

FUNCTIONS = {"multiply": Function("mul"), "subtract": Function("sub"), "negative": Function("neg")}


def _sums_a_diagonal_of_integers(call: Call) -> bool:
    operands = call.wiring.operands if call.wiring and call.dtype not in INEXACT else ()
    return any(len(set(labels)) < len(labels) for labels in operands)


LIMITS = (
    Limit(
        "PyTensor's kron refuses operands whose ranks sum to less than 3",
        ["kron"],
        lambda call: sum(call.ranks) < 3,
        r"kron: inputs dimensions must sum to 3 or more",
        source="The check in `KroneckerProduct`",
    ),
    Limit(
        "pt.einsum sums a lone or repeated subscript with pt.sum, which widens integers to 64 bits",
        ["einsum"],
        lambda call: sums_integers_alone(call) or _sums_a_diagonal_of_integers(call),
        gives=["int64", "uint64"],
        source="`sum_uniques` and `sum_repeats` in `pytensor/tensor/einsum.py`",
    ),
    Limit(
        "PyTensor's running totals take no dtype",
        SCANS,
        lambda call: call.step.dtype,
        source="The signatures of `cumsum` and `cumprod`",
    ),
)
NUMBA_LIMIT = Limit(
    "Numba has no float16",
    when=has_dtype("float16"),
    source="`numba/np/numpy_support.py`, which skips every float16 loop",
)


class PyTensorTarget(Target):
    module, package = "pt", "pytensor"
    backends = ("", "py", "c", "numba", "jax")
    has_gpu = raises_in_python = True
    phases = ("forward", "backward")
    more_ops, numbers_first = OPS, True
    function_names: Mapping[str, Function] = FUNCTIONS
    broadcast_spellings = ("alloc", "second")
    half_accumulators = (*SCANS, "var", "std", "moments")  # As in NumPy.
    unwidened = SCANS  # The op declares its result to have the type of its input.
    adds_integers_first = True  # As mean's acc_dtype is documented.
    gradient_keeps_dtype = False  # pt.grad promises a float, of whatever width.
    floats_for_integers = ("float32", "float32", "float64", "float64")
    tied_gradient = "whole"
    cancels_terms = True  # local_add_canonizer turns x - x into 0.
    limits: Sequence[Limit] = LIMITS
    preload = "import pytensor.tensor"
    specialisation: Specialisation = "graph"
    compiler_frames = r"pytensor/(compile/(function/types|maker)|graph/rewriting|link/c/cmodule)"

    def __init__(self, spec: TargetSpec, device_index: int = 0) -> None:
        super().__init__(spec)
        linker = spec.backend
        if spec.gpu and linker not in ("", "jax"):
            raise UsageError(f"{spec.text!r}: PyTensor reaches a GPU through pytensor:jax:gpu.")
        linker = "jax" if spec.gpu else linker
        self.linker = linker
        self.imports = (
            "import pytensor\nimport pytensor.tensor as pt\n\n"
            'pytensor.config.on_opt_error = "raise"'
        )
        if linker:  # As the default mode, it also reaches inner graphs, such as kron's.
            self.imports += f"\npytensor.config.mode = {MODES[linker]}"
        if linker == "py":
            self.imports += '\npytensor.config.cxx = ""'
            self.large = False
        self.probe = PROBE
        self.cases_per_program, self.compile_budget = (24, 0) if linker == "py" else (800, 50)
        if linker == "c":
            self.probe, self.audit = C_PROBE + self.probe, C_AUDIT
        elif linker == "jax":
            platform = "gpu" if spec.gpu else "cpu"
            self.imports = JAX_SETUP.format(
                imports=self.imports, platform=platform, index=device_index
            )
            self.preload += ", jax"
            self.probe = "device = jax.config.jax_default_device.device_kind" + self.probe
            self.audit = "not hasattr(compute.vm.jit_fn, 'lower') and 'ran without jit'"
            self.specialisation, self.cases_per_program, self.compile_budget = "shapes", 16, 120
            self.flushes_to_zero, self.limits = True, (*LIMITS, NO_BOOL_ADDED)
            self.compiler_frames += r"|jax/_src/(compiler|interpreters)"
        elif linker != "py":
            self.specialisation, self.limits = "layouts", (*LIMITS, NUMBA_LIMIT)
            self.compiler_frames += r"|numba/core"

    def requirements(self, version: str) -> list[str]:
        # Old releases import numpy.distutils, which needs the setuptools of their day.
        old = self.release < (2, 18)
        extras = {"jax": ["jax"], "numba": ["numba"]}.get(self.linker, [])
        if self.release >= (3, 0):  # One environment then serves every linker.
            extras = ["jax[cuda12]" if self.spec.gpu else "jax"]
        if self.release < (2, 28):  # These do not all state which NumPy they need.
            extras.append("numpy<1.26" if self.release < (2, 17) else "numpy<2")
        return [f"pytensor=={version}", "setuptools<66" if old else "setuptools", *extras]

    def has_op(self, op: str) -> bool:
        return op != "inner"

    def siblings(self) -> list[str]:
        return [backend for backend in MODES if backend != (self.linker or "numba")]

    def spell(self, step: Spelling) -> str:
        # PyTensor gives a Python number a dtype of its own, which would take part in promotion.
        step.args = [
            arg if operand.scalar is None else f"np.{step.call.dtype}({arg})"
            for arg, operand in zip(step.args, step.call.operands, strict=True)
        ]
        return super().spell(step)

    def spell_kron(self, step: Spelling) -> str:
        return self.function_call("slinalg.kron" if self.release < (2, 19) else "linalg.kron", step)

    def spell_reshape(self, step: Spelling) -> str:
        return f"{step.args[0]}.reshape({step.options['shape']})"

    def spell_flip(self, step: Spelling) -> str:
        axis = int(step.options["axis"]) % step.call.ranks[0]
        return f"{step.args[0]}[{':, ' * axis}::-1]"

    def spell_take(self, step: Spelling) -> str:
        return f"{step.args[0]}[{step.index()}]"

    def spell_broadcast(self, step: Spelling) -> str:
        (x,), shape, via = step.args, step.options["shape"], step.call.step.via
        if via == "alloc":
            return f"pt.alloc({x}, *{shape})"
        if via == "second":
            return f"pt.second(pt.zeros({shape}), {x})"
        return f"pt.broadcast_to({x}, {shape})"

    def spell_write(self, step: Spelling) -> str:
        name = "set_subtensor" if step.call.step.op == "set_part" else "inc_subtensor"
        return f"pt.{name}({step.args[0]}[{step.index()}], {step.args[1]})"

    def graph(self, body: Body) -> str:
        tensors = zip(body.inputs + body.cotangents, body.types + body.result_types, strict=False)
        lines = [
            f'{name} = pt.tensor(dtype="{dtype}", shape={shape}, name="{name}")'
            for name, (dtype, shape) in tensors
        ]
        lines += [f'{name} = pt.lscalar("{name}")' for name in body.sizes]
        lines += body.lines
        results = list(body.outputs)
        if body.cotangents:
            known = ", ".join(map("{}: {}".format, body.outputs, body.cotangents))
            wrt = ", ".join(body.differentiated)
            lines.append(
                f"gradients = pt.grad(None, [{wrt}], known_grads={{{known}}}, "
                'disconnected_inputs="ignore")'
            )
            results.append("*gradients")
        inputs = ", ".join(body.inputs + body.cotangents + body.sizes)
        unused = ', on_unused_input="ignore"' if body.cotangents or body.sizes else ""
        lines.append(f"compute = pytensor.function([{inputs}], [{', '.join(results)}]{unused})")
        return "\n".join(lines) + "\n"

    def invocation(self, body: Body) -> list[str]:
        return [f"return compute({', '.join(body.inputs + body.cotangents + body.sizes)})"]
