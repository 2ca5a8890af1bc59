"""PyTensor, with each of its linkers and with rewrites and in-place optimisation on."""

from collections.abc import Collection, Sequence

from fuzzspec.errors import UsageError
from fuzzspec.model.case import Case
from fuzzspec.model.dtypes import INEXACT
from fuzzspec.model.step import Step
from fuzzspec.ops import OPS, SCANS
from fuzzspec.ops.parts.call import Call, Operand
from fuzzspec.program.scope import Specialisation
from fuzzspec.targets.jax import contracts_a_vector, has_cuda_plugin, set_up_jax
from fuzzspec.targets.jax_limits import ALSO_UNDER_PYTENSOR
from fuzzspec.targets.limits import Limit
from fuzzspec.targets.pytensor_limits import JIT_LIMIT, LIMITS, NUMBA_LIMIT
from fuzzspec.targets.pytensor_spelling import LACKS, PyTensorSpelling
from fuzzspec.targets.spec import TargetSpec
from fuzzspec.targets.spelling import Body

MODES = {
    "py": 'pytensor.Mode(linker="py", optimizer="fast_run")',
    "c": 'pytensor.Mode(linker="cvm", optimizer="fast_run")',
    "numba": '"NUMBA"',
    "jax": '"JAX"',
}
PROBE = """
version = pytensor.__version__
x = pt.vector("x")
linker = type(pytensor.function([x], x + 1).maker.linker).__name__
device = device + ", " + linker if "device" in dir() else linker
"""
SCIPYS_BLAS = """

from pathlib import Path

import scipy

# With no BLAS to link, the C linker calls NumPy in its place. SciPy's wheels hold one.
for blas in Path(scipy.__file__).parent.parent.glob("scipy.libs/lib*openblas*.so"):
    folder, prefix = blas.parent, "scipy_" * ("scipy" in blas.name)
    flags = [f"-L{folder}", f"-Wl,-rpath,{folder}", f"-l{blas.stem[3:]}"]
    names = [kind + name for kind in "sd" for name in ("dot_", "ger_", "gemv_", "gemm_")]
    flags += [f"-D{name}={prefix}{name}" for name in names]
    pytensor.config.blas__ldflags = pytensor.config.blas__ldflags or " ".join(flags)"""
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


class PyTensorTarget(PyTensorSpelling):
    module, package = "pt", "pytensor"
    backends = ("", "py", "c", "numba", "jax")
    has_gpu = raises_in_python = True
    phases = ("forward", "backward")
    more_ops, numbers_first = OPS, True
    half_accumulators = (*SCANS, "var", "std", "moments")  # As in NumPy.
    unwidened = SCANS  # The op declares its result to have the type of its input.
    promotes_in_order = True  # As `upcast` does.
    adds_integers_first = True  # As mean's acc_dtype is documented.
    gradient_keeps_dtype = False  # pt.grad promises a float, of whatever width.
    floats_for_integers = ("float32", "float32", "float64", "float64")
    tied_gradient = "whole"
    cancels_terms = True  # local_add_canonizer turns x - x into 0.
    limits: Sequence[Limit] = LIMITS
    preload = "import pytensor.tensor"
    specialisation: Specialisation = "graph"
    compiler_frames = (
        r"pytensor/(compile/(function/types|maker)|graph/rewriting|link/c/cmodule)|in _built"
    )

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
        self.cases_per_program, self.compile_budget = (12, 0) if linker == "py" else (96, 50)
        self.programs_per_graph = 1 if linker == "py" else 8
        if linker == "c":
            self.imports += SCIPYS_BLAS
            self.probe, self.audit = C_PROBE + self.probe, C_AUDIT
        elif linker == "jax":
            self.imports = f"import jax\n{self.imports}"
            set_up_jax(self, device_index)
            self.preload += ", jax"
            self.probe = "device = jax.config.jax_default_device.device_kind" + self.probe
            self.audit = "not hasattr(compute.vm.jit_fn, 'lower') and 'ran without jit'"
            self.specialisation, self.cases_per_program, self.compile_budget = "shapes", 12, 120
            self.last_write_wins = False
            self.flushes_to_zero, self.limits = True, (*LIMITS, *ALSO_UNDER_PYTENSOR, JIT_LIMIT)
            self.compiler_frames += r"|jax/_src/(compiler|interpreters)"
        elif linker != "py":
            self.specialisation, self.limits = "layouts", (*LIMITS, NUMBA_LIMIT)
            self.compiler_frames += r"|numba/core"

    def requirements(self, version: str) -> list[str]:
        # Old releases import numpy.distutils, which needs the setuptools of their day.
        old = self.release < (2, 18)
        jax = "jax[cuda12]" if self.spec.gpu else "jax"
        extras = {"jax": [jax], "numba": ["numba"]}.get(self.linker, [])
        if self.release >= (3, 0):  # One environment then serves every linker.
            extras = [jax]
        if self.release < (2, 28):  # These do not all state which NumPy they need.
            extras.append("numpy<1.26" if self.release < (2, 17) else "numpy<2")
        return [f"pytensor=={version}", "setuptools<66" if old else "setuptools", *extras]

    def has_gpu_build(self, installed: Collection[str], version: str) -> bool:
        return has_cuda_plugin(installed)

    def stores_products(self, call: Call, case: Case) -> bool:
        return self.spec.gpu and contracts_a_vector(call, case)

    def has_op(self, op: str) -> bool:
        return op not in LACKS

    def result_dtype(self, step: Step, operands: Sequence[Operand]) -> str:
        dtype = super().result_dtype(step, operands)
        if step.op in ("floor", "ceil", "trunc") and dtype not in INEXACT:  # As before NumPy 2.1.
            return self.float_for(dtype)
        return dtype

    def siblings(self) -> list[str]:
        return [backend for backend in MODES if backend != (self.linker or "numba")]

    def constant(self, array: str, dtype: str) -> str:
        return f"pt.constant({array})"

    def graph(self, body: Body) -> str:
        tensors = zip(body.inputs + body.cotangents, body.types + body.result_types, strict=False)
        lines = [
            f'{name} = pt.tensor(dtype="{dtype}", shape={shape}, name="{name}")'
            for name, (dtype, shape) in tensors
        ]
        lines += [f'{name} = pt.lscalar("{name}")' for name in body.sizes]
        lines += body.lines
        if not body.result_types:  # Only the user's kernel knows them.
            lines += map("{} = {}.type()".format, body.cotangents, body.outputs)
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
        results_source = ", ".join(results)
        lines.append(
            f'compute = pytensor.function([{inputs}], [{results_source}], on_unused_input="ignore")'
        )
        return "\n".join(lines) + "\n"

    def invocation(self, body: Body) -> list[str]:
        return [f"return compute({', '.join(body.inputs + body.cotangents + body.sizes)})"]
