"""JAX under jit."""

from collections.abc import Collection, Sequence
from typing import Any

from fuzzspec.model.case import Case
from fuzzspec.model.dtypes import DTYPES, INEXACT, KIND, bits
from fuzzspec.model.step import Step
from fuzzspec.ops import OPS, SCANS
from fuzzspec.ops.parts.call import Call, Operand
from fuzzspec.targets.base import Target
from fuzzspec.targets.jax_limits import LIMITS
from fuzzspec.targets.spec import TargetSpec
from fuzzspec.targets.spelling import EVERY_OPERATOR, Body, Function, Spelling, function_source

SETUP = """
jax.config.update("jax_enable_x64", True)
jax.config.update("jax_default_matmul_precision", "highest")
jax.config.update("jax_default_device", jax.devices("{platform}")[{index}])"""
# In the source, as a repro has to share the card too.
SHARING = """
import os

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # Leave memory for others."""
PROBE = """
version, device = jax.__version__, jax.config.jax_default_device.device_kind
if not jax.jit(lambda x: isinstance(x, jax.core.Tracer))(0):
    raise RuntimeError("jit is switched off here")
"""
EXPONENTIALS = ("logsumexp", "softmax", "log_softmax")
FUNCTIONS = {name: Function(f".jax.nn.{name}") for name in EXPONENTIALS}
METHODS = """all any argmax argmin argsort astype clip conj copy cumprod cumsum diagonal dot
    max mean min prod repeat round searchsorted sort squeeze std sum take trace var""".split()


def set_up_jax(target: Target, device_index: int) -> None:
    gpu = target.spec.gpu
    platform = "gpu" if gpu else "cpu"
    target.imports += SHARING * gpu + SETUP.format(platform=platform, index=device_index)
    if gpu:
        target.wake = "np.asarray(jax.device_put(0))"
    else:  # JAX starts every platform that it has.
        target.environment = {"JAX_PLATFORMS": "cpu"}


def has_cuda_plugin(installed: Collection[str]) -> bool:
    return any(name.startswith("jax-cuda") for name in installed)


def contracts_a_vector(call: Call, case: Case) -> bool:
    """Whether an operand has no axis of its own. On a GPU, XLA then multiplies and sums."""
    sizes = (case.size_of(x.shape) for x in call.operands)
    return call.op.family == "contraction" and case.size_of(call.work()) in sizes


class JaxTarget(Target):
    module, package = "jnp", "jax"
    has_gpu = True
    dtypes = DTYPES
    phases = ("forward", "backward")
    strides, permuted = (), False  # A JAX array has no strides.
    more_ops, numbers_first = OPS, True
    half_accumulators = SCANS  # As in NumPy.
    unwidened = SCANS  # As its documentation says.
    narrow_indices = ("searchsorted",)  # It takes int64 only for a longer array.
    floats_for_integers = ("float32", "float32", "float32", "float64")
    tied_gradient = "even"
    flushes_to_zero = True
    last_write_wins = False
    function_names = FUNCTIONS
    operators, methods, indexings = EVERY_OPERATOR, METHODS, ("take",)
    limits = LIMITS
    preload = "import jax.numpy"
    probe = PROBE
    audit = (
        "any(x.devices() != {jax.config.jax_default_device} for x in results) and 'left the device'"
        " or not hasattr(compute, 'lower') and 'ran without jit, as values decide a shape'"
    )
    poison = ""
    specialisation, cases_per_program, compile_budget = "shapes", 12, 200
    programs_per_graph = 12
    compiler_frames = r"jax/_src/(compiler|interpreters)"

    def __init__(self, spec: TargetSpec, device_index: int = 0) -> None:
        super().__init__(spec)
        self.imports = "import jax\nimport jax.numpy as jnp\n"
        set_up_jax(self, device_index)

    def requirements(self, version: str) -> list[str]:
        return [f"jax{'[cuda12]' * self.spec.gpu}=={version}"]

    def has_gpu_build(self, installed: Collection[str], version: str) -> bool:
        return has_cuda_plugin(installed)

    def stores_products(self, call: Call, case: Case) -> bool:
        return self.spec.gpu and contracts_a_vector(call, case)

    def promoted(self, left: str, right: str) -> str:
        """JAX's lattice: an integer never widens a float."""
        if (left in INEXACT) != (right in INEXACT):
            return left if left in INEXACT else right
        return super().promoted(left, right)

    def result_dtype(self, step: Step, operands: Sequence[Operand]) -> str:
        dtype = super().result_dtype(step, operands)
        return (
            self.mean_dtype(step, dtype)
            if step.op == "convolve" and dtype not in INEXACT
            else dtype
        )

    def mean_dtype(self, step: Step, dtype: str) -> str:
        return "float64" if KIND[dtype] != "b" and bits(dtype) == 64 else "float32"

    def loader(self, dtype: str) -> str:
        return 'jnp.asarray({array}, "bfloat16")' if dtype == "bfloat16" else "jnp.asarray({array})"

    def reader(self, dtypes: set[str]) -> str:
        if "bfloat16" not in dtypes:
            return self.read
        return 'np.asarray({tensor}, "float32" if {tensor}.dtype == "bfloat16" else None)'

    def options_of(self, call: Call) -> dict[str, Any]:
        options = super().options_of(call)
        return {"axis": None, **options} if call.op.name in EXPONENTIALS else options

    def spell(self, step: Spelling) -> str:
        # uint64 with a signed integer gives a weakly typed float, which a later step would narrow.
        call, source = step.call, super().spell(step)
        kinds = {KIND[dtype] for dtype in call.dtypes} - {"b"}
        is_weak = kinds == {"i", "u"} and "uint64" in call.dtypes
        is_last = step.result == call.op.results[0].name
        if is_weak and not is_last and call.result_dtypes == ["float64"]:
            return f'jnp.asarray({source}, "float64")'
        return source

    def spell_nonzero(self, step: Spelling) -> str:
        return f"jnp.stack({self.function_call('nonzero', step)})"

    def spell_write(self, step: Spelling) -> str:
        method = "set" if step.call.op.exact else "add"
        return f"{step.args[0]}.at[{step.index()}].{method}({step.args[1]})"

    def graph(self, body: Body) -> str:
        outputs = ", ".join(body.outputs)
        lines, jit = [*body.lines, f"return [{outputs}]"], "@jax.jit\n" * (not body.ragged)
        if not body.cotangents:
            return jit + function_source("compute", body.inputs, lines)
        wanted = ", ".join(body.differentiated)
        function = f"lambda {wanted}: forward({', '.join(body.inputs)})"
        function = "forward" if body.differentiated == body.inputs else function
        backward = [
            f"outputs, pull_back = jax.vjp({function}, {wanted})",
            f"return [*outputs, *pull_back([{', '.join(body.cotangents)}])]",
        ]
        return (
            function_source("forward", body.inputs, lines)
            + f"\n\n{jit}"
            + function_source("compute", body.inputs + body.cotangents, backward)
        )

    def invocation(self, body: Body) -> list[str]:
        return [f"return compute({', '.join(body.inputs + body.cotangents)})"]
